// Everything that has happened to a user, the newest first.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { allMoney, count, isSome, moment, money, stateOf } from "../format.js";
import { t } from "../language.js";
import { badge, card, empty, missingNotice, paged, tabs } from "../ui.js";
import { timelineEvent } from "./event.js";
import { drawEvent, unrecordedEvent, winEvent } from "./wins.js";

const EVENTS = {
  win: winEvent,
  draw: drawEvent,
  unrecorded: unrecordedEvent,
  entry: entryEvent,
  sku: skuEvent,
  redemption: redemptionEvent,
  order: behaviourEvent,
};

export function timeline(id, { only = "", activity = "" }) {
  const choices = {
    "": t("Everything", "全部"),
    prizes: t("Prizes", "奖品"),
    purchases: t("Purchases", "兑换"),
    rewards: t("Rewards", "奖励"),
    credit: t("Credit", "收支"),
  };
  const filterOf = { win: "prizes", sku: "purchases", redemption: "purchases", order: "rewards", entry: "credit" };
  const none = only
    ? t("There is nothing of this kind.", "没有此类记录。")
    : t(
        "Nothing is on record for this ID. It must match exactly, capitals too.",
        "此 ID 没有任何记录。请核对拼写和大小写。",
      );
  const list = paged(async (page) => {
    const query = { user_id: id, only, activity_id: activity, language: t("en", "zh"), page };
    const { items, missing, next_page: next } = await ask("timeline", query);
    const events = items.map(([kind, item]) => EVENTS[kind](item));
    const unread = missingNotice([...new Set(missing.map((kind) => choices[filterOf[kind]]))]);
    return [[unread, events.length ? h("ol.events", events) : !unread && empty(none)], next];
  });
  const title = only === "draws" ? t(`Draws in ${activity}`, `${activity} 的抽奖记录`) : t("Timeline", "时间线");
  return card(title, tabs(t("Kind", "类型"), "only", choices, { id }), list);
}

function entryEvent(entry) {
  const { amount, unit, sender_id: sender, expire_time: expires } = entry;
  const [isGain, balance] = [BigInt(amount) > 0n, money(entry.balance, unit)];
  return timelineEvent({
    kind: "credit",
    when: entry.create_time,
    title: entry.text,
    aside: h(`span.amount${isGain ? ".gain" : ""}`, isGain && "+", money(amount, unit)),
    notes: [
      sender && t(`From ${sender}.`, `来自 ${sender}。`),
      expires && t(`It expires at ${moment(expires)}.`, `有效期至 ${moment(expires)}。`),
    ],
    source: [t(`Balance ${balance}`, `余额 ${balance}`), entry.campaign],
  });
}

function purchaseEvent(order, title, prices, notes, source) {
  const states = {
    recorded: [t("Under way", "处理中"), "warn"],
    completed: [t("Completed", "已完成"), "good"],
    cancelling: [t("Being refunded", "退款中"), "warn"],
    cancelled: [t("Failed, and cost nothing", "失败，未扣款"), "plain"],
  };
  const price = prices.length > 0 && t(`Price: ${allMoney(prices)}.`, `价格：${allMoney(prices)}。`);
  return timelineEvent({
    kind: "purchase",
    when: order.create_time,
    title,
    aside: badge(...states[stateOf(order.state)]),
    notes: [price, order.failure?.message, ...notes],
    source,
  });
}

function skuEvent(order) {
  const [draws, revoked, isBought] = [count(order.draws), count(order.revoked_draws), isSome(order.price)];
  const title = isBought
    ? t(`Buying draws × ${draws}`, `兑换抽奖次数 × ${draws}`)
    : t(`Free draws × ${draws}`, `获赠抽奖次数 × ${draws}`);
  const prices = isBought ? [{ amount: order.price, unit: order.unit }, ...order.extra_prices] : [];
  const notes = [
    isSome(order.revoked_draws) && t(`Draws taken back: ${revoked}.`, `已收回 ${revoked} 次。`),
    isSome(order.refunded) && t("Refunded: ", "已退款：") + money(order.refunded, order.unit),
  ];
  return purchaseEvent(order, title, prices, notes, [order.activity_id, order.sku_id]);
}

function redemptionEvent(order) {
  const [what, returned] = [`${order.item_id} × ${count(order.quantity)}`, count(order.returned_quantity)];
  const note =
    isSome(order.returned_quantity) && t(`Given back and refunded: ${returned}.`, `已退回 ${returned} 件并退款。`);
  return purchaseEvent(order, t(`Shop order: ${what}`, `商城订单：${what}`), order.prices, [note], [order.campaign]);
}

function behaviourEvent(order) {
  const { behavior, day, streak } = order;
  const checkIn = order.made_up ? t(`Made up the check-in of ${day}`, `补签 ${day}`) : t("Checked in", "签到");
  const rewards = order.rewards.map((reward) => rewardSentence(reward, order.takebacks));
  return timelineEvent({
    kind: "reward",
    when: order.create_time,
    title: streak ? checkIn : t(`Reported: ${behavior}`, `行为上报：${behavior}`),
    aside: streak > 0 && badge(t(`Day ${streak} in a row`, `连续第 ${streak} 天`)),
    notes: rewards.length ? rewards : [t("It earned no reward.", "没有获得奖励。")],
    source: [streak > 0 && behavior, order.rewards[0]?.campaign],
  });
}

function rewardSentence({ id, credit, sku, award, state, failure }, takebacks) {
  const draws = sku && t(`Draws (${sku.sku_id})`, `抽奖次数（${sku.sku_id}）`);
  const what = credit ? money(credit.amount, credit.unit) : draws || award.title || award.award_id;
  const fates = {
    pending: t("on its way", "发放中"),
    delivered: t("given", "已发放"),
    failed: t(`refused (${failure?.message})`, `发放被拒（${failure?.message}）`),
    unpaid: t("not paid, as the campaign's budget had run out", "活动预算已用完，未发放"),
    capped: t("not given, as they had reached the limit", "已达领取上限，未发放"),
  };
  const reversed = takebacks.some((each) => each.reward_id === id) ? t(", and later reversed", "，之后被冲正") : "";
  return t(`${what}: ${fates[stateOf(state)]}${reversed}.`, `${what}：${fates[stateOf(state)]}${reversed}。`);
}
