// Edits that are not applied yet. The tab keeps them through a reload, another view or an expired token.

import { session } from "../api.js";
import { t } from "../language.js";
import { refresh } from "../router.js";
import { button, notice } from "../ui.js";

const PREFIX = "windfall-draft ";
const tooLarge = new Map(); // for the tab's storage

export function draftStore(name) {
  const key = `${PREFIX}${session.subject} ${name}`;
  function forget() {
    tooLarge.delete(key);
    sessionStorage.removeItem(key);
  }
  function save(draft) {
    forget();
    try {
      sessionStorage.setItem(key, JSON.stringify(draft));
    } catch {
      tooLarge.set(key, draft);
    }
  }
  function discard() {
    forget();
    refresh();
  }
  const saved = tooLarge.get(key) ?? JSON.parse(sessionStorage.getItem(key));
  const restored = t("These are your edits from earlier, which have not been applied.", "这是你之前的修改，尚未发布。");
  const reminder = saved && notice("plain", restored, button(t("Discard them", "放弃修改"), discard));
  return { saved, reminder, save, forget, discard };
}

addEventListener("beforeunload", (event) => {
  if (tooLarge.size || Object.keys(sessionStorage).some((key) => key.startsWith(PREFIX))) event.preventDefault();
});
