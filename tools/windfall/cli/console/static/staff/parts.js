// What several of these views show in the same way.

import { download, session } from "../api.js";
import { h } from "../dom.js";
import { optionLabels } from "../flags.js";
import { moment } from "../format.js";
import { t } from "../language.js";
import { refresh } from "../router.js";
import { button, field, link, notice, toast } from "../ui.js";

export const userLink = (id) => id && link(id, "user", { id });
export const time = (when) => when && h("time", { dateTime: when }, moment(when));
export const textField = (label, name, more = {}) => field(label, h("input", { name, autocomplete: "off", ...more }));
export const campaignField = () => textField(t("Campaign", "活动"), "campaign", { placeholder: t("All", "全部") });
export const dayField = (name, label = optionLabels()[name]) => field(label, h("input", { name, type: "date" }));
export const zoneNote = () => t(`Days are those of ${session.timezone}.`, `日期按 ${session.timezone} 时区计算。`);

export const downloadButtons = (endpoint, input) => [
  button(t("Download .xlsx", "下载 .xlsx"), () => download(endpoint, { ...input, format: "xlsx" })),
  button(t("Download .csv", "下载 .csv"), () => download(endpoint, { ...input, format: "csv" })),
];

// For a list that is merged from several services.
export function missingNotice(names) {
  if (!names.length) return null;
  const text = t(
    `This list is incomplete. These could not be read: ${names.join(", ")}.`,
    `列表不完整，以下内容暂时无法读取：${names.join("、")}。`,
  );
  return notice("warn", text, button(t("Try again", "重试"), refresh));
}

// Waits for a `confirmAction` whose `act` gives a sentence. If it acted, shows the view afresh, with that sentence.
export async function report(confirmation) {
  const sentence = await confirmation;
  if (!sentence) return;
  refresh();
  toast(sentence);
}
