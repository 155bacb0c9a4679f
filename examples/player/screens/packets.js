// Red packets. A packet's id is its invitation, so the ids come from the link that the player followed.

import { perform } from "../actions.js";
import { fragment } from "../address.js";
import { call, Failure, player } from "../api.js";
import { config } from "../config.js";
import { explain } from "../failures.js";
import { moment, money, t } from "../format.js";
import { empty, h } from "../ui.js";

export async function load() {
  const packetIds = [...new Set([...fragment().getAll("packet"), ...config.packets])];
  if (!packetIds.length) return [];
  return (await call("redpacket.BatchGetPackets", { userId: player.id, packetIds })).results;
}

export function view(results) {
  const none = t("No red packets yet. Follow a friend's link to open one.", "还没有红包，点开好友分享的链接即可领取。");
  if (!results.length) return empty("packet", h("p", none));
  return results.map(({ view, error }) =>
    view ? envelope(view) : empty("packet", h("p", explain(new Failure(error.reason, error.metadata)))));
}

function envelope({ packet, grab, eligible }) {
  const { id, senderId, greeting, count, grabbedCount = 0, luckiest, unit, openTime } = packet;
  const state = eligible ? packet.state.replace("PACKET_STATE_", "") : "NOT_ELIGIBLE";
  // A rain that has not begun keeps its button, as it may have begun by the time of the tap.
  const canTry = !grab && ["OPEN", "NOT_STARTED"].includes(state);
  return h(".envelope",
    h(".flap",
      senderId && h("p", t(`From ${senderId}`, `${senderId} 的红包`)),
      h("h2", greeting ?? t("Best wishes!", "恭喜发财，大吉大利"))),
    canTry && h("button", { id: `packet-${id}`, onclick: () => perform(() => open(id)) }, t("Open", "開")),
    grab ? h("p.amount", money(grab.amount, unit)) : state !== "OPEN" && h("p", whyNot(state, openTime)),
    luckiest?.userId === player.id && h("p", t("You were the luckiest!", "你是手气最佳！")),
    h("small", t(`${grabbedCount} of ${count} opened`, `已领取 ${grabbedCount}/${count} 个`)));
}

// A grab needs no request id: a winner who asks again gets the same share.
async function open(packetId) {
  const { outcome, amount, unit, openTime } = await call("redpacket.Grab", { userId: player.id, packetId });
  if (outcome === "OUTCOME_WON") return [t("You got", "恭喜抢到"), h("p.amount", money(amount, unit))];
  return [t("Not this time", "没有抢到"), h("p", whyNot(outcome.replace("OUTCOME_", ""), openTime))];
}

function whyNot(state, openTime) {
  if (state === "NOT_STARTED") return t(`It opens on ${moment(openTime)}.`, `${moment(openTime)} 开抢。`);
  if (state === "SOLD_OUT") return t("Every share has been taken.", "手慢了，红包派完了。");
  if (state === "NOT_ELIGIBLE") return t("This packet is for someone else.", "这个红包不是发给你的。");
  return t("This packet has ended.", "红包已结束。");
}
