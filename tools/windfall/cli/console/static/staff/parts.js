// What several of these views show in the same way.

import { ask, download, session } from "../api.js";
import { h } from "../dom.js";
import { optionLabels } from "../flags.js";
import { moment } from "../format.js";
import { t } from "../language.js";
import { button, field, link, missingNotice, paged, table, textField } from "../ui.js";

export const userLink = (id) => id && link(id, "user", { id });
export const time = (when) => when && h("time", { dateTime: when }, moment(when));
export const campaignField = () => textField(t("Campaign", "活动"), "campaign", { placeholder: t("All", "全部") });
export const dayField = (name, label = optionLabels()[name]) => field(label, h("input", { name, type: "date" }));
export const zoneNote = () => t(`Days are those of ${session.timezone}.`, `日期按 ${session.timezone} 时区计算。`);

export const downloadButtons = (endpoint, input) => [
  button(t("Download .xlsx", "下载 .xlsx"), () => download(endpoint, { ...input, format: "xlsx" })),
  button(t("Download .csv", "下载 .csv"), () => download(endpoint, { ...input, format: "csv" })),
];

// One page of an endpoint's list that is merged from several services.
export const mergedTable = (endpoint, query, columns, whenEmpty) =>
  paged(async (page) => {
    const { items, missing, next_page: next } = await ask(endpoint, { ...query, page });
    const rows = items.map(([, item]) => item);
    return [[missingNotice(missing), (rows.length > 0 || !missing.length) && table(columns, rows, whenEmpty)], next];
  });
