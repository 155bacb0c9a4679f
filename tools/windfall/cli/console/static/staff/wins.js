// A win in plain words: where the prize is, and what happens next.

import { rpc } from "../api.js";
import { h } from "../dom.js";
import { count, isSome, moment, money, stateOf } from "../format.js";
import { t } from "../language.js";
import { badge, link, loading } from "../ui.js";
import { timelineEvent } from "./event.js";
import { addressLine, kindOf, prizeName } from "./prizes.js";
import { remedyButtons } from "./remedies.js";

function stateBadge(state) {
  const states = {
    pending: [t("Waiting", "等待发放"), "warn"],
    delivered: [t("Delivered", "已发放"), "good"],
    unclaimed: [t("Needs an address", "待填写地址"), "warn"],
    claimed: [t("To be shipped", "待发货"), "warn"],
    expired: [t("Expired", "已过期"), "bad"],
    failed: [t("Failed", "发放失败"), "bad"],
    compensated: [t("Compensated", "已补偿"), "good"],
    voided: [t("Voided", "已作废"), "plain"],
  };
  return badge(...(states[state] ?? [state]));
}

export function winEvent(win) {
  const state = stateOf(win.state);
  const campaign = win.campaign !== win.activity_id && win.campaign;
  const event = { when: win.draw_time, source: [origin(win), campaign, h("span.id", win.draw_id)] };
  const why = win.activity_id && whyDetails(win.draw_id);
  if (kindOf(win) === "nothing")
    return timelineEvent({ ...event, kind: "blank", title: wonNothing(win), actions: [why] });
  const held = t("They are frozen, so it is held until they are unfrozen.", "用户已被冻结，解冻后才会继续发放。");
  const address = win.address && state !== "voided" && t("Address: ", "收货地址：") + addressLine(win.address);
  return timelineEvent({
    ...event,
    kind: "prize",
    title: prizeName(win),
    aside: win.held ? badge(t("Held", "已暂扣"), "bad") : stateBadge(state),
    notes: [
      win.held ? held : whereItIs(win, state),
      address,
      ["pending", "failed"].includes(state) && win.last_error && t("Last error: ", "最近的错误：") + win.last_error,
    ],
    actions: [...remedyButtons(win), why],
  });
}

// A draw that has no win, and for which nothing is owed, as in an archived campaign.
export function drawEvent({ result, draw_time: when, activity_id: activity }) {
  const paid = isSome(result.amount) && money(result.amount, result.unit);
  return timelineEvent({
    kind: paid ? "prize" : "blank",
    when,
    title: paid ? prizeName(result) : wonNothing(result),
    aside: paid && stateBadge("delivered"),
    notes: [paid && howDelivered(result, paid)],
    source: [origin({ ...result, activity_id: activity }), h("span.id", result.draw_id)],
    actions: [whyDetails(result.draw_id)],
  });
}

const wonNothing = (win) => t(`Drew, and won nothing (${prizeName(win)})`, `抽奖未中（${prizeName(win)}）`);

// A draw whose prize the award service has yet to record.
export function unrecordedEvent({ result, finished, draw_time: when, activity_id: activity }) {
  const note = finished
    ? t(
        "The draw is decided, and its win usually follows within seconds. If it doesn't, look among the ",
        "抽奖结果已确定，中奖记录通常几秒内生成。若长时间未生成，请查看",
      )
    : t(
        "The draw was interrupted, and will be finished with no further action.",
        "抽奖被中断，系统会自动完成，无需操作。",
      );
  return timelineEvent({
    kind: "prize",
    when,
    title: finished ? prizeName(result) : t("A draw", "一次抽奖"),
    aside: badge(finished ? t("Not recorded yet", "尚未入账") : t("Not finished yet", "尚未完成"), "warn"),
    notes: [[note, finished && [link(t("dead letters", "死信"), "dead-letters"), t(".", "。")]]],
    source: [origin({ ...result, activity_id: activity }), h("span.id", result.draw_id)],
  });
}

// A win whose credit is not in the ledger.
export function unpaidEvent(win) {
  const amount = money(win.amount, win.unit);
  const note = t(`The payment of ${amount} has yet to reach their account.`, `${amount}尚未到账，系统正在入账。`);
  const aside = badge(t("On its way", "入账中"), "warn");
  const source = [origin(win), h("span.id", win.draw_id)];
  return timelineEvent({ kind: "prize", when: win.draw_time, title: prizeName(win), aside, notes: [note], source });
}

function origin({ draw_id: id, activity_id: activity, draw_number: number, prize_id: giver }) {
  if (activity) return t(`Draw ${count(number)} in ${activity}`, `${activity} 的第 ${count(number)} 次抽奖`);
  const origins = {
    redeem: t(`Bought in the shop (${giver})`, `商城兑换（${giver}）`),
    rebate: t(`A reward of ${giver}`, `${giver} 的奖励`),
    lottery: t(`Won in the lottery ${giver}`, `在 ${giver} 开奖中获得`),
    grant: t("Given by hand", "人工发放"),
  };
  return origins[id.split("-")[0]];
}

function whereItIs(win, state) {
  const amount = money(win.amount, win.unit);
  const [deadline, changed] = [moment(win.claim_deadline_time), moment(win.update_time)];
  const sentences = {
    delivered: () => howDelivered(win, amount, changed),
    pending: () => whatItWaitsFor(win),
    unclaimed: () => t(`They must give an address before ${deadline}.`, `用户需在 ${deadline} 之前填写收货地址。`),
    claimed: () => t("They have given an address, and it waits for the warehouse.", "用户已填写地址，等待仓库发货。"),
    expired: () =>
      win.restocked
        ? t("They gave no address in time, and it has gone back to stock.", "用户未按时填写地址，奖品已退回库存。")
        : t(
            "They gave no address in time. An admin can give a new deadline.",
            "用户未按时填写地址。管理员可以重新给予期限。",
          ),
    failed: () =>
      t(
        "Every call to the system that delivers it has failed. An admin must retry it, or compensate them.",
        "对发放系统的调用全部失败，需要管理员重试或补偿。",
      ),
    compensated: () =>
      t(`They were paid ${amount} in its place, at ${changed}.`, `已于 ${changed} 改为补偿 ${amount}。`),
    voided: () => [t(`An operator undid it at ${changed}. `, `已于 ${changed} 被作废。`), takenBack(win)],
  };
  return sentences[state]?.();
}

function howDelivered(win, amount, when) {
  const tracking = win.tracking || t("none was given", "未提供");
  const sentences = {
    credit: t(`It pays ${amount} into their account.`, `${amount}发放至用户账户。`),
    code: t("Its code is in their list of prizes. It is hidden here.", "兑换码已在用户的奖品列表中，此处不予显示。"),
    physical: t(`It was shipped at ${when}. Tracking: ${tracking}.`, `已于 ${when} 发货。快递单号：${tracking}。`),
    webhook: t(`The system that delivers it accepted it at ${when}.`, `发放系统已于 ${when} 确认接收。`),
  };
  return sentences[kindOf(win)];
}

function whatItWaitsFor(win) {
  if (kindOf(win) === "code") {
    return t(
      "It waits for a code, and gets one as soon as the pool has any.",
      "正在等待兑换码，码库有码后会自动发放。",
    );
  }
  const next = moment(win.next_attempt_time);
  return [
    t("The system that delivers it has not accepted it yet. ", "发放系统尚未确认接收。"),
    next && t(`It will be called again at ${next}.`, `将于 ${next} 再次调用。`),
  ];
}

function takenBack({ amount, unit, void: undone }) {
  if (!isSome(amount) || !undone) return "";
  if (!undone.settled) return t("Its credit is being taken back.", "正在扣回已发放的金额。");
  const [recovered, short] = [money(undone.recovered, unit), money(undone.shortfall, unit)];
  return [
    t(`Taken back: ${recovered}. `, `已扣回 ${recovered}。`),
    isSome(undone.shortfall) && t(`Their balance was ${short} short.`, `余额不足，尚差 ${short}。`),
  ];
}

function whyDetails(drawId) {
  const details = h("details.why", h("summary", t("Why this result?", "为什么是这个结果？")));
  const explain = async () => h("p", reasons((await rpc("activity.GetDraw", { drawId })).draw.decision).join(" "));
  details.addEventListener("toggle", () => details.append(loading(explain)), { once: true });
  return details;
}

function reasons({ picker, candidatePrizeId: prize, failedRules = [], soldOutAwardIds = [], overBudgetAwardIds = [] }) {
  const pickers = {
    PICKER_ODDS: t(`The ordinary odds picked ${prize}.`, `按常规概率抽中 ${prize}。`),
    PICKER_MILESTONE: t(`A milestone at this draw picked ${prize}.`, `本次为里程碑抽奖，抽中 ${prize}。`),
    PICKER_PITY: t(`A guarantee picked ${prize}.`, `触发保底，抽中 ${prize}。`),
    PICKER_BLACKLIST: t("They were on the blacklist.", "用户当时在黑名单中。"),
  };
  return [
    pickers[picker],
    ...failedRules
      .filter((rule) => rule !== "stock")
      .map((rule) => t(`It failed the rule “${rule}”.`, `未通过规则“${rule}”。`)),
    ...soldOutAwardIds.map((id) => t(`${id} was sold out.`, `${id} 已无库存。`)),
    ...overBudgetAwardIds.map((id) => t(`The budget could not pay for ${id}.`, `预算不足以支付 ${id}。`)),
  ];
}
