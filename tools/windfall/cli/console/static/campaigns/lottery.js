// One lottery, from its first entrant to its last winner.

import { can, download, rpc } from "../api.js";
import { fill, h } from "../dom.js";
import { count, moment, money } from "../format.js";
import { t } from "../language.js";
import { badge, button, card, column, heading, loading, paged, table } from "../ui.js";
import { cancelButton, closeButton, drawButton, entrantUploader, replaceButton } from "./lottery-actions.js";
import { dates, named, pageLink, prices, terms, trail } from "./parts.js";
import { stateBadge } from "./words.js";

export function showLottery({ id = "" }) {
  const [place, top] = [h("", trail()), heading(id)];
  async function load() {
    const read = await rpc("activity.GetLottery", { lotteryId: id });
    const { lottery, status } = read;
    const is = (...states) =>
      can("activity.DrawLottery") && states.includes(status.state.replace("LOTTERY_STATE_", ""));
    const [takesEntries, canDraw] = [is("NOT_BEGUN", "OPEN"), is("OPEN", "CLOSING", "CLOSED", "DRAWING")];
    fill(place, trail(lottery.campaign));
    top.querySelector("h1").after(h("p.about", stateBadge(status.state), lottery.title));
    fill(
      top.querySelector(".actions"),
      takesEntries && closeButton(read),
      canDraw && drawButton(read),
      pageLink(t("Public page", "公示页"), "lottery", { id }),
      button(t("Download the proof", "下载开奖凭证"), () => download("download_lottery_proof", { lottery_id: id })),
      is("NOT_BEGUN", "OPEN", "CLOSING", "CLOSED") && cancelButton(read),
    );
    return [
      card("", summary(read)),
      card(t("Tiers", "奖项"), tiers(read, canDraw)),
      status.tiers.some((each) => each.drawn) &&
        card(
          t("Winners", "中奖名单"),
          paged((token) => winners(read, token), "winners"),
        ),
      takesEntries && card(t("Import entrants", "导入参与名单"), entrantUploader(lottery)),
      card(
        t("Entrants", "参与名单"),
        paged((token) => entrants(id, token), "entrants"),
      ),
      card(t("What it has published", "已公示的信息"), published(status)),
    ];
  }
  return [place, top, loading(load)];
}

const summary = ({ lottery, status }) =>
  terms(
    [t("Entries", "报名时间"), dates(lottery)],
    [t("Entries closed", "报名截止于"), moment(status.closeTime)],
    [t("Draw", "开奖时间"), moment(lottery.drawTime) || t("By hand", "手动开奖")],
    [t("Ticket", "奖券价格"), prices(lottery.prices)],
    [t("Most tickets a user", "每人最多奖券"), count(lottery.maxTickets)],
    [t("Entrants", "参与人数"), status.entrantsDigest && count(status.entrantCount)],
    [t("Tickets", "奖券总数"), status.entrantsDigest && count(status.ticketCount)],
  );

function published(status) {
  const code = (text) => text && h("code", text);
  return h(
    ".stacked",
    terms(
      [t("Seed's commitment", "种子承诺"), code(status.commitment)],
      [t("Rules commitment", "规则承诺"), code(status.rulesCommitment)],
      [t("Entrants' digest", "名单摘要"), code(status.entrantsDigest)],
      [t("Public value's source", "公开值来源"), status.publicValueSource],
      [t("Public value", "公开值"), code(status.publicValue)],
      [t("Seed", "种子"), code(status.seed)],
    ),
  );
}

const titled = (lottery, tier) => ({ ...tier, title: lottery.tiers.find(({ id }) => id === tier.id)?.title });

function tiers(read, canDraw) {
  const range = (tier) =>
    [...new Set([tier.minAmount, tier.maxAmount])].map((each) => money(each, tier.unit)).join(" – ");
  function outcome(tier) {
    if (!tier.drawn) return canDraw ? drawButton(read, tier) : badge(t("Not drawn", "未开奖"));
    const left =
      tier.prizesLeft && h("small", t(`${count(tier.prizesLeft)} not given`, `${count(tier.prizesLeft)} 份无人获得`));
    return [stateBadge("drawn"), left];
  }
  const columns = [
    column(t("Tier", "奖项"), (tier) => named(tier.title, tier.id)),
    column(t("Award", "奖品"), (tier) => [tier.awardTitle || tier.awardId, tier.unit && h("small", range(tier))]),
    column(t("Winners", "名额"), (tier) => count(tier.winners), true),
    column(t("Draw", "开奖"), outcome, true),
  ];
  return table(
    columns,
    read.status.tiers.map((tier) => titled(read.lottery, tier)),
  );
}

async function winners({ lottery, status }, pageToken) {
  const page = await rpc("activity.ListLotteryWinners", { lotteryId: lottery.id, pageToken });
  const tierOf = (winner) =>
    titled(
      lottery,
      status.tiers.find(({ id }) => id === winner.tierId),
    );
  const prize = (winner) => (winner.amount ? money(winner.amount, tierOf(winner).unit) : tierOf(winner).awardTitle);
  const absence = (winner) =>
    winner.replacedNumber
      ? badge(t("Absent, and replaced", "缺席，已递补"), "warn")
      : can("activity.ReplaceWinner") && replaceButton(lottery, winner, tierOf(winner));
  const columns = [
    column(t("Tier", "奖项"), (winner) => tierOf(winner).title || winner.tierId),
    column(t("User", "用户"), (winner) => named(winner.userId, winner.alias)),
    column(t("Prize", "奖品"), prize),
    column(t("Drawn", "开奖时间"), (winner) => moment(winner.winTime)),
    column("", absence, true),
  ];
  return [table(columns, page.winners, t("Nobody has won.", "无人中奖。")), page.nextPageToken];
}

async function entrants(lotteryId, pageToken) {
  const page = await rpc("activity.ListLotteryEntrants", { lotteryId, pageSize: 20, pageToken });
  const columns = [
    column(t("User", "用户"), (each) => each.userId),
    column(t("Alias", "代号"), (each) => h("code", each.alias)),
    column(t("Tickets", "奖券数"), (each) => count(each.tickets), true),
  ];
  return [table(columns, page.entrants, t("Nobody has entered.", "还没有人参与。")), page.nextPageToken];
}
