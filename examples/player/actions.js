// Asking before an action, running one action at a time, and showing how it ended.

import { explain } from "./failures.js";
import { t } from "./format.js";
import { focusOn, h } from "./ui.js";

const dialog = document.querySelector("dialog");
let openerId = "";

export const isBusy = () => document.body.classList.contains("busy");

// The action makes its call, and returns what to show: a title, and then anything else.
export async function perform(action) {
  if (isBusy()) return;
  document.body.classList.add("busy");
  try {
    const [title, ...body] = await action();
    open(title, body, [closer("button.primary", t("OK", "好的"))]);
  } catch (failure) {
    showFailure(failure, () => perform(action));
  } finally {
    document.body.classList.remove("busy");
    dispatchEvent(new Event("acted"));
  }
}

// If the player agrees, the action gets the values of any inputs in the body.
export function ask(title, body, label, action) {
  if (isBusy()) return;
  open(title, body, [closer("button", t("Cancel", "取消")), h("button.primary", label)], (event) => {
    event.preventDefault();
    const values = Object.fromEntries(new FormData(event.target));
    perform(() => action(values));
  });
}

function showFailure(failure, again) {
  if (!failure.reason) console.error(failure);
  const title = failure.isUnknown ? t("We can't tell if it worked", "暂时无法确认结果") : t("Sorry", "抱歉");
  const calm = failure.isUnknown && t("It is safe to try again: it will count only once.", "请放心重试，不会重复生效。");
  const retry = h("button.primary", { type: "button", onclick: again }, t("Try again", "重试"));
  const body = [h("p", explain(failure)), calm && h("p.hint", calm)];
  open(title, body, [closer("button", t("Close", "关闭")), !failure.isFinal && retry]);
}

function open(title, body, buttons, onsubmit = null) {
  dialog.replaceChildren(h("form", { onsubmit }, h("h2", { id: "dialog-title" }, title), body, h(".buttons", buttons)));
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("input, button").focus();
}

const closer = (selector, label) => h(selector, { type: "button", onclick: () => dialog.close() }, label);

dialog.addEventListener("close", () => dialog.open || focusOn(openerId));

addEventListener("click", ({ target }) => (openerId = target.closest("button[id]")?.id ?? openerId));

// The second tap of a double tap must not press whatever has appeared under the finger.
function ignoreSecondTap(event) {
  if (event.detail < 2 || !event.target.closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
}
dialog.addEventListener("click", ignoreSecondTap, { capture: true });
