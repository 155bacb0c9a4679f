// What operators have done, in all the services.

import { h } from "../dom.js";
import { money } from "../format.js";
import { t } from "../language.js";
import { card, column, field, filters, heading, select, textField } from "../ui.js";
import { actionName, ACTIONS } from "./log-words.js";
import { campaignField, dayField, mergedTable, time, userLink, zoneNote } from "./parts.js";

const SHORT_CHANGE = 120; // a longer one is folded

export const logView = {
  name: "log",
  title: () => t("Operators' log", "操作日志"),
  needs: "admin.ListLogEntries",
  render({ actor, action, campaign, user, from, to }) {
    const known = new Set([...ACTIONS, action].filter(Boolean));
    const actions = { "": t("All", "全部"), ...Object.fromEntries([...known].map((each) => [each, actionName(each)])) };
    const form = filters([
      textField(t("Operator", "操作人"), "actor"),
      field(t("Action", "操作"), select({ name: "action" }, actions)),
      campaignField(),
      textField(t("User ID", "用户 ID"), "user"),
      dayField("from"),
      dayField("to"),
    ]);
    const subject = (entry) => [entry.campaign, entry.subject !== entry.campaign && entry.subject];
    const columns = [
      column(t("When", "时间"), (entry) => [time(entry.create_time), h("small", entry.actor)]),
      column(t("Action", "操作"), (entry) => [
        h("strong.action", actionName(entry.action)),
        entry.reason && h("", entry.reason),
      ]),
      column(t("About", "对象"), (entry) => [
        userLink(entry.user_id),
        subject(entry).map((each) => each && h("small", each)),
      ]),
      column(t("Change", "变更"), changes),
    ];
    const query = { actor, action, campaign, user_id: user, begins: from, ends: to };
    const list = mergedTable("log", query, columns, t("No entry was found.", "没有找到记录。"));
    return [
      heading(logView.title()),
      card("", h(".narrow", form), h("p.quiet.under", zoneNote())),
      card("", h(".log", list)),
    ];
  },
};

function changes({ before = {}, after = {} }) {
  const unit = after.unit || before.unit;
  function text(name, value) {
    if (value === undefined || value === null || value === "") return t("none", "无");
    if (unit && ["amount", "balance"].includes(name) && /^-?\d+$/.test(value)) return money(value, unit);
    return typeof value === "string" ? value : JSON.stringify(value);
  }
  const names = Object.keys({ ...before, ...after }).sort();
  const lines = names.map(
    (name) => `${name}: ${name in before ? `${text(name, before[name])} → ` : ""}${text(name, after[name])}`,
  );
  const shown = lines.map((line) => h("small.change", line));
  if (lines.join("").length <= SHORT_CHANGE) return shown;
  return h("details", h("summary", t(`Changed values: ${lines.length}`, `${lines.length} 项变更`)), shown);
}
