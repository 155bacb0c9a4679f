// The statement, and the liability, which is the end of a statement of all credit.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { count, isSome, moment, money, unitName } from "../format.js";
import { t } from "../language.js";
import { untilLeft } from "../router.js";
import { card, column, empty, filters, heading, loading, notice, pagedTable, table } from "../ui.js";
import { term } from "./finance-words.js";
import { campaignField, dayField, downloadButtons, zoneNote } from "./parts.js";

const FLOWS = ["brought_forward", "funded", "paid", "returned", "in_flight", "reversed", "expired"];
const HOLDINGS = ["brought_forward", "added", "taken", "expired", "held_by_users", "held_by_companies"];

export const statementView = {
  name: "statement",
  title: () => t("Statement", "对账单"),
  needs: "admin.SumRecords",
  render: ({ campaign, from, to }) =>
    frame(statementView, { campaign, begins: from, ends: to }, campaignField(), flows),
};

export const liabilityView = {
  name: "liability",
  title: () => t("Liability", "负债"),
  needs: "admin.SumRecords",
  render: ({ from, to }) => frame(liabilityView, { begins: from, ends: to }, null, liability),
};

function frame(view, query, firstField, show) {
  const note = t(
    " Both days count. In a download, CNY is in fen.",
    "起止日期均包含在内。下载的文件中，人民币以分为单位。",
  );
  return [
    heading(view.title(), downloadButtons("statement_file", query)),
    card("", filters([firstField, dayField("from"), dayField("to")]), h("p.quiet.under", zoneNote(), note)),
    loading(async () => {
      const statement = await ask("statement", query, untilLeft());
      return [verdict(statement), show(statement)];
    }),
  ];
}

function verdict({ campaign, begins, ends, faults, money: lines, prizes }) {
  const [from, until] = [begins, ends].map((each) => each && moment(each.replace(" ", "T")));
  const subject = campaign || t("All credit", "全部账目");
  const period = from
    ? t(`${subject}, from ${from} until ${until}.`, `${subject}，自 ${from} 至 ${until}。`)
    : t(`${subject}, until ${until}.`, `${subject}，截至 ${until}。`);
  if (!lines.length && !prizes.length) return notice("plain", period);
  if (!faults.length) return notice("good", h("strong", t("It balances. ", "账目平衡。")), period);
  const advice = t(
    "Ask whoever runs the suite for an audit, which names the rows.",
    "请运维人员运行审计，以找出有问题的记录。",
  );
  const details = [...faults, advice].map((each) => h("p", each));
  return notice("bad", h("strong", t("It does not balance. ", "账目不平。")), period, details);
}

const amount = (name, title = term(name)) => column(title, (row) => money(row[name], row.unit), true);
const section = (title, columns, rows, note) =>
  rows.length > 0 && card(title, h(".wide", { tabIndex: 0 }, table(columns, rows)), note && h("p.quiet.under", note));

function flows({ campaign, money: lines, notes, prizes }) {
  if (!lines.length && !prizes.length) {
    const hint = campaign && t(" Is that the campaign's id?", "请核对活动 ID。");
    return card("", empty(t("There are no records in this period.", "此期间没有记录。") + hint));
  }
  const boldIfTotal = ({ cell, ...rest }) => ({
    ...rest,
    cell: (row) => (row.flow === "total" ? h("strong", cell(row)) : cell(row)),
  });
  const flowColumns = [column(t("Flow", "项目"), (row) => term(row.flow)), ...FLOWS.map((name) => amount(name))];
  const equation = t(
    "Brought forward + funded = paid + returned + in flight.",
    "期初在途 + 本期应付 = 已支付 + 已退回 + 期末在途。",
  );
  const ofUnit = (unit) => {
    const title = t(`Money: ${unitName(unit)}`, `资金：${unitName(unit)}`);
    return section(
      title,
      flowColumns.map(boldIfTotal),
      lines.filter((row) => row.unit === unit),
      equation,
    );
  };
  const noteColumns = [column(t("Item", "项目"), (row) => term(row.item)), amount("amount")];
  const prizeColumns = [
    column(t("Award", "奖品"), (row) => row.award_id),
    column(t("State now", "当前状态"), (row) => term(row.state)),
    column(t("Wins", "数量"), (row) => count(row.count), true),
    column(t("Cost", "成本"), (row) => isSome(row.cost) && money(row.cost, row.unit), true),
  ];
  return [
    [...new Set(lines.map((row) => row.unit))].map(ofUnit),
    section(t("Also", "其他项目"), noteColumns, notes),
    prizes.length > 0 && card(t("Prizes", "奖品"), pagedTable(prizeColumns, prizes)),
  ];
}

function liability({ holdings, expiring, sources }) {
  if (!holdings.length) return card("", empty(t("Nobody holds any credit.", "没有任何余额。")));
  const figure = (row) =>
    h(".card.total", h("small", term("held_by_users")), h("strong", money(row.held_by_users, row.unit)));
  const unit = column(t("Unit", "单位"), (row) => unitName(row.unit));
  const opening = { brought_forward: t("Brought forward", "期初余额") };
  const equation = t(
    "Brought forward + added − taken − expired = held by users, which is the liability. Credit in flight is not in it.",
    "期初余额 + 增加 − 减少 − 已过期 = 用户持有，即负债。在途金额不计入。",
  );
  const source = column(t("Source", "来源"), (row) => term(row.source));
  const month = column(t("Last valid in", "到期月份"), (row) => row.month);
  return [
    h(".totals", holdings.map(figure)),
    section(
      t("How it changed", "负债变动"),
      [unit, ...HOLDINGS.map((name) => amount(name, opening[name]))],
      holdings,
      equation,
    ),
    section(t("When it expires", "到期分布"), [month, amount("amount")], expiring),
    section(t("By source", "按来源"), [source, amount("added"), amount("taken")], sources),
  ];
}
