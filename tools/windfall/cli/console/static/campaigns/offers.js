// The tables of a campaign's lotteries, shop, rebates, rains and pools of codes.

import { can, ifNotFound, rpc } from "../api.js";
import { confirmAction } from "../confirm.js";
import { h } from "../dom.js";
import { count, moment, money } from "../format.js";
import { t } from "../language.js";
import { refresh } from "../router.js";
import { button, column, goButton, link, table } from "../ui.js";
import { dates, named, prices } from "./parts.js";
import { kindName, stateBadge } from "./words.js";

const schedule = (state, definition) => [
  state && stateBadge(state),
  (definition.beginTime || definition.endTime) && h("small", dates(definition)),
];

export function lotteryTable(listed) {
  const name = ({ id, title }) => [link(title || id, "lottery", { id }), title && h("small", id)];
  const columns = [
    column(kindName("lottery"), (each) => name(each.lottery)),
    column(t("Ticket", "奖券价格"), (each) => prices(each.lottery.prices)),
    column(t("Draw", "开奖时间"), (each) => moment(each.lottery.drawTime) || t("By hand", "手动开奖")),
    column(t("State", "状态"), (each) => stateBadge(each.state)),
  ];
  return table(columns, listed);
}

export function itemTable(listed, stateOf) {
  const columns = [
    column(t("Item", "商品"), ({ item, award }) => named(item.title || award?.title, item.id)),
    column(t("Price", "价格"), ({ item }) => prices(item.prices)),
    column(t("State", "状态"), ({ item }) => schedule(stateOf(item), item)),
    column(
      t("Stock left", "剩余库存"),
      ({ stockLeft }) => (stockLeft ? count(stockLeft) : t("No limit", "不限")),
      true,
    ),
  ];
  return table(columns, listed);
}

export function rebateTable(rebates, stateOf) {
  const columns = [
    column(kindName("rebate"), (each) => named(each.title, each.id)),
    column(t("For", "行为"), (each) => (each.behavior === "check_in" ? t("Checking in", "签到") : each.behavior)),
    column(t("Gives", "奖励"), (each) => each.rewards.map(reward)),
    column(t("State", "状态"), (each) => schedule(stateOf(each), each)),
  ];
  return table(columns, rebates);
}

function reward({ credit, sku, awardId, upTo, perAmount, streak = {}, daysInMonth }) {
  const gift = credit ? money(credit.amount, credit.unit) : (sku?.skuId ?? awardId);
  const when = [
    perAmount && t(`for each ${count(perAmount)}`, `每满 ${count(perAmount)}`),
    streak.at && t(`on day ${streak.at}`, `连续第 ${streak.at} 天`),
    streak.every && t(`every ${streak.every} days`, `每连续 ${streak.every} 天`),
    streak.fromDay && t(`from day ${streak.fromDay}`, `连续第 ${streak.fromDay} 天起`),
    daysInMonth && t(`at ${daysInMonth} days in a month`, `当月满 ${daysInMonth} 天`),
  ];
  return h("", gift, upTo && ` – ${money(upTo, credit.unit)}`, " ", h("small", when.filter(Boolean).join(", ")));
}

export async function rainTable(rains) {
  const read = async (rain) => ({
    rain,
    ...(await rpc("redpacket.GetPacket", { packetId: rain.id }).catch(ifNotFound({}))),
  });
  const left = ({ rain, packet = {} }) => [
    `${money(packet.remainingAmount, rain.unit)} / ${money(rain.total, rain.unit)}`,
    h(
      "small",
      t(
        `${count(packet.grabbedCount)} of ${count(rain.count)} grabbed`,
        `已领 ${count(packet.grabbedCount)} / ${count(rain.count)} 个`,
      ),
    ),
  ];
  const state = ({ packet = {} }) =>
    schedule(packet.state ?? "funding", { beginTime: packet.openTime, endTime: packet.expireTime });
  const isLive = ({ packet }) => /_(OPEN|NOT_STARTED)$/.test(packet?.state);
  const columns = [
    column(kindName("rain"), ({ rain }) => named(rain.title, rain.id)),
    column(t("Left", "剩余"), left),
    column(t("State", "状态"), state),
    can("redpacket.ClosePacket") &&
      column("", (each) => isLive(each) && button(t("Close", "关闭"), () => closeRain(each), "danger"), true),
  ];
  return table(columns, await Promise.all(rains.map(read)));
}

async function closeRain({ rain: { id, title = id, unit, funderCompanyId, funderId }, packet }) {
  const [rest, funder] = [money(packet.remainingAmount, unit), funderCompanyId ?? funderId];
  const isClosed = await confirmAction({
    title: t(`Close ${title}?`, `关闭 ${title}？`),
    body: h(
      "p",
      t(
        `What is left, about ${rest}, goes back to ${funder}. It can't be reopened.`,
        `剩余约 ${rest} 将退回 ${funder}。关闭后不能重新开启。`,
      ),
    ),
    verb: t("Close the rain", "关闭红包雨"),
    isDangerous: true,
    act: ({ reason }) => rpc("redpacket.ClosePacket", { packetId: id, reason }),
  });
  if (isClosed) refresh();
}

export async function codeTable(awards) {
  const read = async (award) => ({ award, ...(await rpc("award.GetCodePool", { awardId: award.id })) });
  const pools = await Promise.all(awards.filter((each) => each.code).map(read));
  const columns = [
    column(kindName("award"), ({ award }) => named(award.title, award.id)),
    column(t("Left", "剩余"), (pool) => count(pool.codesLeft), true),
    column(t("Added", "已导入"), (pool) => count(pool.codesAdded), true),
    column(t("Wins waiting", "待发码"), (pool) => count(pool.winsWaiting), true),
    can("award.AddCodes") &&
      column("", ({ award }) => goButton(t("Upload codes", "上传兑换码"), "codes", { award: award.id }), true),
  ];
  return pools.length > 0 && table(columns, pools);
}
