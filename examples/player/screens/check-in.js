// The check-in calendar, with today's check-in and making up a missed day.

import { ask, perform } from "../actions.js";
import { call, player, write } from "../api.js";
import { config } from "../config.js";
import { counted, locale, money, range, t } from "../format.js";
import { empty, h, icon } from "../ui.js";

const behavior = config.checkIn;
let firstDay; // of the month that is shown, once the player has turned a page

export const load = () => call("rebate.GetCheckInCalendar", { userId: player.id, behavior, firstDay });

export function view({ today, checkedIn, streak = 0, days, rebates }) {
  if (!rebates) return empty("calendar", h("p", t("There is no check-in at the moment.", "暂无签到活动。")));
  const awards = rebates.flatMap(({ rebate }) => rebate.awards ?? []);
  const next = days.find(({ day, checkedIn }) => day >= today && !checkedIn);
  const coming = days[0].day <= today && expectedOf(next, awards);
  const label = checkedIn ? t("Checked in today", "今日已签到") : t("Check in", "立即签到");
  return [
    h(".card.centred",
      h("h2", t(`${counted(streak, "day")} in a row`, `已连续签到 ${streak} 天`)),
      coming && h("p.hint", checkedIn ? t("Tomorrow: ", "明日可得：") : t("Today: ", "今日可得："), coming),
      h("button.primary.wide", { id: "check-in", disabled: checkedIn, onclick: () => checkIn(today) }, label)),
    h(".card", monthHeading(days[0].day, today), grid(days, today, awards)),
  ];
}

// A day is a date with no zone, so it is read and written as UTC.
const named = (day, parts) => new Date(day).toLocaleDateString(locale(), { ...parts, timeZone: "UTC" });
const dayName = (day) => named(day, { month: "long", day: "numeric" });

function monthHeading(first, today) {
  const turn = (months) => () => {
    const date = new Date(first);
    date.setUTCMonth(date.getUTCMonth() + months);
    firstDay = date.toISOString().slice(0, 10);
    dispatchEvent(new Event("changed"));
  };
  return h(".month",
    h("button", { id: "earlier", "aria-label": t("Previous month", "上个月"), onclick: turn(-1) }, "‹"),
    h("h2", named(first, { year: "numeric", month: "long" })),
    h("button", { id: "later", disabled: first > today, "aria-label": t("Next month", "下个月"), onclick: turn(1) }, "›"));
}

function grid(days, today, awards) {
  const cells = days.map((day) => cell(day, today, awards));
  cells[0].style.gridColumnStart = new Date(days[0].day).getUTCDay() || 7;
  return h(".calendar", [...t("MTWTFSS", "一二三四五六日")].map((name) => h("small", name)), cells);
}

function cell(entry, today, awards) {
  const { day, checkedIn, makeUp, expected = [] } = entry;
  const number = h("b", String(Number(day.slice(8))));
  const about = (words) => ({ "aria-label": `${dayName(day)} ${words}`, "aria-current": day === today && "date" });
  if (checkedIn) return h(".day.done", { role: "img", ...about(t("checked in", "已签到")) }, number, icon("tick"));
  if (makeUp) {
    const attributes = { id: day, onclick: () => offerMakeUp(entry, awards), ...about(t("make up", "补签")) };
    return h("button.day", attributes, number, t("Fill", "补签"));
  }
  // A cell has room for a sum of points. Anything else is shown as a gift.
  const isPlain = expected.every(({ terms }) => terms.credit && !terms.upTo && terms.credit.unit === "points");
  const points = expected.reduce((sum, { terms }) => sum + Number(terms.credit?.amount), 0);
  const reward = isPlain ? points > 0 && `+${points}` : icon("gift");
  return h(day < today ? ".day.past" : ".day", { role: "img", ...about(expectedOf(entry, awards)) }, number, reward);
}

function expectedOf(day, awards) {
  const describe = ({ terms: { credit, upTo, sku, awardId } }) => {
    if (credit) return range(credit.amount, upTo, credit.unit);
    return sku ? t("spins", "抽奖机会") : (awards.find(({ id }) => id === awardId)?.title ?? t("a gift", "礼品"));
  };
  return (day?.expected ?? []).map(describe).join(" + ");
}

// With expectedDay, a retry that crosses midnight can't check in for the next day.
const checkIn = (expectedDay) =>
  perform(async () => {
    const answer = await call("rebate.CheckIn", { userId: player.id, behavior, expectedDay });
    return [t("Checked in", "签到成功"), earned(answer)];
  });

function offerMakeUp(entry, awards) {
  const { day, makeUp } = entry;
  const [price, reward] = [money(makeUp.price, makeUp.unit), expectedOf(entry, awards)];
  const terms = [
    h("p", makeUp.price ? t(`It costs ${price}.`, `需要 ${price}。`) : t("It is free.", "本次免费。")),
    reward && h("p.hint", t("It earns: ", "可得："), reward),
  ];
  ask(t(`Make up ${dayName(day)}?`, `补签 ${dayName(day)}？`), terms, t("Make up", "补签"), async () => {
    const expectedPrices = [{ amount: makeUp.price, unit: makeUp.unit }];
    const answer = await write("rebate.MakeUpCheckIn", { behavior, day, expectedPrices });
    return [t("Day made up", "补签成功"), earned(answer)];
  });
}

// A reward that a cap, the budget or the stock has stopped is not shown as earned.
function earned({ rewards = [] }) {
  const given = rewards.filter(({ state }) => ["REWARD_STATE_PENDING", "REWARD_STATE_DELIVERED"].includes(state));
  const describe = ({ award, credit = award?.credit }) =>
    credit ? money(credit.amount, credit.unit) : award ? (award.title ?? t("a gift", "礼品")) : t("spins", "抽奖机会");
  if (!given.length) return h("p.hint", t("There is no reward this time.", "本次没有奖励。"));
  return h("p.amount", given.map(describe).join(" + "));
}
