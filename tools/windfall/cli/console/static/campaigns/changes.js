// What applying a file changes.

import { h } from "../dom.js";
import { moment } from "../format.js";
import { t } from "../language.js";
import { badge, column, notice, table } from "../ui.js";
import { inYuan } from "./parts.js";
import { kindName } from "./words.js";

export const changeList = (changes) => h(".changes", changes.map(change));

function change({ kind, id, action, differences }) {
  const isNew = action === "create";
  const side = (tag, index) => (each) => h(tag, readable([each.before, each.after][index], each.shown?.[index]));
  const columns = [
    column(t("Field", "字段"), (each) => h("code", each.field)),
    !isNew && column(t("Now", "当前"), side("del", 0)),
    column(t("After", "变更后"), side("ins", 1)),
  ];
  const mark = isNew ? badge(t("New", "新建"), "good") : badge(t("Changed", "修改"), "warn");
  const paid = t("Its total is taken from the company's account when it is applied.", "发布时将从公司账户扣除其总额。");
  // What a new budget or rain costs is shown even when the rest of a creation is not.
  const open = !isNew || ["budget", "rain"].includes(kind);
  return h(
    "details",
    { open },
    h("summary", mark, ` ${kindName(kind)} `, h("b", id)),
    isNew && kind === "rain" && notice("warn", paid),
    table(columns, differences),
  );
}

// Only an amount or a time is shown otherwise than it is stored.
function readable(stored, shown) {
  if (stored === null) return t("(not set)", "（未设置）");
  if (!shown || shown === stored) return stored;
  return /^\d{4}-.*T.*Z$/.test(stored) ? moment(stored) : inYuan(shown).replace(/ points\b/g, t(" points", " 积分"));
}
