// What the player has won or bought, and the form that claims a parcel.

import { ask } from "../actions.js";
import { list, write } from "../api.js";
import { config } from "../config.js";
import { moment, money, t } from "../format.js";
import { empty, h, picture } from "../ui.js";

const ICONS = { AWARD_KIND_CREDIT: "coin", AWARD_KIND_CODE: "ticket" };
const FIELDS = [
  { name: "recipient", autocomplete: "name", required: true, label: ["Name", "收件人"] },
  { name: "phone", autocomplete: "tel", type: "tel", required: true, label: ["Phone", "手机号"] },
  { name: "region", autocomplete: "address-level1", label: ["Province or state", "省份"] },
  { name: "city", autocomplete: "address-level2", label: ["City", "城市"] },
  { name: "street", autocomplete: "address-line1", required: true, label: ["Street address", "详细地址"] },
];
let wanted = 1; // at least this many wins are loaded, in whole pages
const drafts = new Map(); // what was typed for each win, so that a refusal doesn't lose it

export const load = () =>
  list("award.ListWins", { campaign: config.campaign, prizesOnly: true, includeDisplay: true }, "wins", wanted);

export function view({ rows, hasMore }) {
  if (!rows.length) return empty("gift", h("p", t("No prizes yet. Try the wheel!", "还没有奖品，去抽奖试试吧！")));
  const onclick = () => {
    wanted = rows.length + 1;
    dispatchEvent(new Event("changed"));
  };
  return [h("ul.wins", rows.map(row)), hasMore && h("button", { id: "more", onclick }, t("Show more", "加载更多"))];
}

function row(win) {
  const { drawId, kind, state, amount, unit, code, tracking, address, claimDeadlineTime: deadline } = win;
  const paid = amount && money(amount, unit);
  const title = win.title ?? (kind === "AWARD_KIND_CREDIT" ? paid : win.awardId);
  const attributes = { id: `win-${drawId}`, onclick: () => claim(win, title) };
  return h("li.card",
    picture(win.image, ICONS[kind] ?? "gift"),
    h(".about",
      h("h2", title),
      h("p", stateOf(win), paid && paid !== title && ` · ${paid}`),
      code && h("code", code),
      address && h("small", [address.recipient, address.city, address.street].filter(Boolean).join(", ")),
      tracking && h("small", t("Tracking: ", "物流单号："), tracking),
      h("small", deadline ? t(`By ${moment(deadline)}`, `${moment(deadline)} 截止`) : moment(win.drawTime))),
    state === "WIN_STATE_UNCLAIMED" && h("button.primary", attributes, t("Claim", "领取")),
    state === "WIN_STATE_CLAIMED" && h("button", attributes, t("Edit", "修改")));
}

function stateOf({ state, kind, held }) {
  if (held) return t("On hold", "暂缓发放");
  return {
    WIN_STATE_PENDING: t("On its way", "发放中"),
    WIN_STATE_DELIVERED: kind === "AWARD_KIND_PHYSICAL" ? t("Shipped", "已发货") : t("Received", "已到账"),
    WIN_STATE_UNCLAIMED: t("Needs your address", "待填写地址"),
    WIN_STATE_CLAIMED: t("Waiting to be shipped", "待发货"),
    WIN_STATE_EXPIRED: t("Not claimed in time", "已过期"),
    WIN_STATE_FAILED: t("Not delivered. Please contact support.", "发放失败，请联系客服"),
    WIN_STATE_COMPENSATED: t("Paid as credit instead", "已折算补偿"),
    WIN_STATE_VOIDED: t("Withdrawn", "已撤销"),
  }[state];
}

function claim({ drawId, address: stored }, title) {
  const known = drafts.get(drawId) ?? stored ?? {};
  const inputs = FIELDS.map(({ label, ...field }) =>
    h("label", t(...label), h("input", { ...field, maxlength: 256, value: known[field.name] })));
  ask(t(`Where shall we send ${title}?`, `${title} 寄到哪里？`), inputs, t("Send it here", "提交"), async (typed) => {
    drafts.set(drawId, typed);
    await write("award.ClaimWin", { drawId, address: { ...stored, ...typed } });
    return [t("Claimed", "领取成功"), h("p", t("You can edit the address until it ships.", "发货前可修改地址。"))];
  });
}
