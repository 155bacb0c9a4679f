// One user: whether they are frozen, what they hold, what they are still owed, and their timeline.

import { ask, rpc } from "../api.js";
import { fill, h } from "../dom.js";
import { count, isSome, moment, money, stateOf } from "../format.js";
import { t } from "../language.js";
import { card, empty, goButton, heading, link, loading, notice } from "../ui.js";
import { freezeButton, unfreezeButton } from "./freezing.js";
import { timeline } from "./timeline.js";
import { userSearch } from "./users.js";
import { unpaidEvent, unrecordedEvent, winEvent } from "./wins.js";

const ROWS_SHOWN = 100;

export const userView = {
  name: "user",
  under: "users",
  title: () => t("User", "用户"),
  needs: "award.ListWins",
  render({ id, ...parameters }) {
    if (!id) return [heading(userView.title()), card("", userSearch())];
    const freezing = h("span");
    const log = goButton(t("Operators' log", "操作日志"), "log", { user: id });
    // Each part loads by itself, so one service that is down hides only its own.
    const owed = card(
      t("Not delivered yet", "尚未发放"),
      loading(() => undelivered(id)),
    );
    const beside = [
      card(
        t("Credit", "余额"),
        loading(() => balances(id)),
      ),
      card(
        t("Draws", "抽奖次数"),
        loading(() => quotas(id)),
      ),
      card(
        t("Lotteries", "定时开奖"),
        loading(() => lotteries(id)),
      ),
    ];
    return [
      heading(id, log, freezing),
      loading(() => frozenNotice(id, freezing)),
      h(".user", h(".stack", !parameters.page && owed, timeline(id, parameters)), h(".stack", beside)),
    ];
  },
};

async function frozenNotice(userId, buttonHolder) {
  const { users: [frozen] = [] } = await rpc("credit.ListFrozenUsers", { userId });
  fill(buttonHolder, frozen ? unfreezeButton(userId) : freezeButton(userId));
  if (!frozen) return null;
  const [since, by] = [moment(frozen.freezeTime), frozen.actor || t("someone", "某人")];
  const said = h("strong", t(`Frozen since ${since}, by ${by}`, `已被 ${by} 冻结，时间 ${since}`));
  return notice("bad", said, h("p", frozen.reason));
}

async function undelivered(id) {
  const { wins, has_more: hasMore, unrecorded, unpaid } = await ask("undelivered", { user_id: id });
  const events = [...unrecorded.map(unrecordedEvent), ...unpaid.map(unpaidEvent), ...wins.map(winEvent)];
  if (!events.length) return h("p.quiet", t("No prize is waiting to be delivered.", "没有等待发放的奖品。"));
  const more = t("These are the newest. See all their prizes.", "以上只是最近的几项，查看全部奖品。");
  return [h("ol.events", events), hasMore && link(more, "user", { id, only: "prizes" })];
}

async function balances(userId) {
  const reply = await rpc("credit.ListBalances", { userId, pageSize: ROWS_SHOWN });
  const line = ({ unit, balance, shortfall, nextExpiry }) => {
    const [soon, when] = nextExpiry ? [money(nextExpiry.amount, unit), moment(nextExpiry.expireTime)] : [];
    return [
      h("strong.figure", money(balance, unit)),
      soon && h("small", t(`${soon} will expire at ${when}.`, `${soon}将于 ${when} 过期。`)),
      isSome(shortfall) && h("small", t(`They owe ${money(shortfall, unit)}.`, `尚欠 ${money(shortfall, unit)}。`)),
    ];
  };
  return lines(reply.balances?.map(line), reply, t("No credit.", "没有余额。"));
}

async function quotas(userId) {
  const request = { userId, pageSize: ROWS_SHOWN };
  const [reply, blacklists] = await Promise.all([
    rpc("activity.ListQuotas", request),
    rpc("strategy.ListBlacklistEntries", request).catch(() => null),
  ]);
  const line = ({ activityId, quota = {}, whyShut }) => {
    const [left, used] = [count(quota.totalLeft), count(quota.totalUsed)];
    return [
      link(activityId, "user", { id: userId, only: "draws", activity: activityId }),
      h("small", t(`${left} left, ${used} used`, `剩余 ${left} 次，已用 ${used} 次`), whyShut && ` · ${whyShut}`),
    ];
  };
  const strategies = blacklists?.entries?.map((each) => each.strategyId).join(", ");
  return [
    !blacklists && notice("warn", t("The blacklists could not be read.", "无法读取黑名单。")),
    strategies && notice("warn", t(`On the blacklist of ${strategies}.`, `已列入黑名单：${strategies}。`)),
    lines(reply.quotas?.map(line), reply, t("No draws.", "没有抽奖次数。")),
  ];
}

async function lotteries(userId) {
  const reply = await rpc("activity.ListLotteryEntries", { userId, pageSize: ROWS_SHOWN });
  const line = ({ entrant, state, winner }) => {
    const tickets = count(entrant.tickets);
    return [entrant.lotteryId, h("small", t(`Tickets: ${tickets}`, `奖券 ${tickets} 张`), " · ", luck(state, winner))];
  };
  return lines(reply.entries?.map(line), reply, t("No tickets.", "没有奖券。"));
}

function luck(state, winner) {
  if (winner?.replacedNumber) return t(`won ${winner.tierId}, but was replaced`, `曾中 ${winner.tierId}，后被替换`);
  if (winner) return t(`won ${winner.tierId}`, `中得 ${winner.tierId}`);
  if (stateOf(state).startsWith("cancel")) return t("it was cancelled", "已取消");
  return stateOf(state) === "drawn" ? t("did not win", "未中奖") : t("yet to be drawn", "等待开奖");
}

function lines(contents, { nextPageToken }, whenEmpty) {
  if (!contents) return h("p.quiet", whenEmpty);
  const more = nextPageToken && empty(t(`These are the first ${ROWS_SHOWN}.`, `仅显示前 ${ROWS_SHOWN} 项。`));
  return [
    h(
      "ul.lines",
      contents.map((content) => h("li", content)),
    ),
    more,
  ];
}
