// What a draft would cost, beside what the campaign costs as it is.

import { ask } from "../api.js";
import { fill, h } from "../dom.js";
import { allMoney, count, money, percent } from "../format.js";
import { t } from "../language.js";
import { untilLeft } from "../router.js";
import { card, column, empty, field, loading, select, table } from "../ui.js";
import { bullets, terms } from "./parts.js";
import { kindName } from "./words.js";

const byName = (names) => Object.fromEntries(names.map((name) => [name, name]));
const amounts = (byUnit) => allMoney(Object.entries(byUnit).map(([unit, amount]) => ({ unit, amount }))) || "0";

export function simulationCard({ activities, changes }, text, presentText) {
  const isChanged = (strategy) => changes.some(({ kind, id }) => kind === "strategy" && id === strategy);
  const number = (value) => h("input", { type: "number", min: 1, required: true, value });
  const [users, draws, result] = [number(2000), number(10), h("")];
  const [activity, segments] = [select({}, byName(activities.map(({ id }) => id))), h("")];
  const first = activities.find((each) => each.strategies.some(isChanged)) ?? activities[0];
  activity.value = first?.id;

  function offerSegments() {
    // The first strategy is everyone else's, and the others are those of the segments.
    const { segments: names = [], strategies = [] } = activities.find(({ id }) => id === activity.value) ?? {};
    const choice = select({}, { "": t("Others", "其他用户"), ...byName(names) });
    choice.value = names[strategies.findIndex(isChanged) - 1] ?? "";
    fill(segments, names.length > 0 && field(t("Segment", "人群"), choice));
  }

  async function simulate() {
    const segment = segments.querySelector("select")?.value ?? "";
    const trial = { activity: activity.value, segment, users: users.valueAsNumber, draws: draws.valueAsNumber };
    const signal = untilLeft();
    const after = await ask("simulate_campaign", { ...trial, text }, signal);
    // The campaign as it is may lack this activity, and then there is nothing to compare with.
    const before =
      presentText &&
      after.raffle &&
      (await ask("simulate_campaign", { ...trial, text: presentText }, signal).catch(() => null));
    if (!after.raffle && !after.lotteries.length)
      return empty(t("The file has no draws to simulate.", "文件中没有可模拟的抽奖。"));
    return [after.raffle && raffle(after.raffle, before?.raffle), after.lotteries.map(lottery)];
  }

  function run(event) {
    event?.preventDefault();
    fill(result, loading(simulate));
  }

  const form = h(
    "form.filters",
    { onsubmit: run },
    activities.length > 1 && field(kindName("activity"), activity),
    segments,
    field(t("Users", "用户数"), users),
    first && field(t("Draws by each", "每人抽奖次数"), draws),
    h("button", t("Simulate", "重新模拟")),
  );
  activity.onchange = offerSegments;
  offerSegments();
  run();
  const hint = t(
    "It starts from full stock and budgets, and counts no rebate, rain or sale.",
    "模拟从满库存、满预算开始，不含返利、红包雨和商城。",
  );
  return card(t("Simulated cost", "模拟成本"), h(".simulation", h("p.quiet", hint), form, result));
}

function raffle(after, before) {
  const ranOut = ({ ran_out_at_draw: draw }) => draw && t(`at draw ${count(draw)}`, `第 ${count(draw)} 次抽奖时`);
  const columns = [
    column(t("Prize", "奖品"), (each) => each.prize_id),
    column(t("Declared", "设定概率"), (each) => percent(each.declared), true),
    column(t("Overall", "综合概率"), (each) => percent(each.overall), true),
    column(t("Won", "中奖数"), (each) => count(each.won), true),
    column(t("Runs out", "库存耗尽"), ranOut, true),
    column(t("Cost", "成本"), (each) => each.cost !== 0 && money(each.cost, each.unit), true),
  ];
  const totals = terms(
    [t("Draws", "抽奖次数"), count(after.draws)],
    [t("Cost as it is now", "当前配置的成本"), before && amounts(before.cost)],
    [t("Cost with this change", "变更后的成本"), amounts(after.cost)],
  );
  return [
    h(".figures", totals),
    table(columns, after.prizes),
    bullets("warn", t("In this simulation", "本次模拟发现"), after.warnings),
  ];
}

function lottery(report) {
  const columns = [
    column(t("Tier", "奖项"), (each) => each.tier_id),
    column(t("Chance", "中奖概率"), (each) => percent(each.chance), true),
    column(t("Won", "中奖数"), (each) => count(each.won), true),
    column(t("Cost", "成本"), (each) => money(each.cost, each.unit), true),
    column(t("At most", "最高成本"), (each) => money(each.most, each.unit), true),
  ];
  const totals = terms(
    [kindName("lottery"), report.lottery_id],
    [t("Cost", "成本"), amounts(report.cost)],
    [t("Tickets sold", "奖券收入"), amounts(report.tickets_sold)],
  );
  return [h(".figures", totals), table(columns, report.tiers)];
}
