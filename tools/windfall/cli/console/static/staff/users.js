// Finding a user: by their id, or among those whose prizes are stuck.

import { rpc } from "../api.js";
import { h } from "../dom.js";
import { t } from "../language.js";
import { go, href } from "../router.js";
import { card, field, heading, PAGE_SIZE, paged, table, tabs } from "../ui.js";
import { time, userLink } from "./parts.js";

export const usersView = {
  name: "users",
  title: () => t("Users", "用户"),
  needs: "award.ListWins",
  render: ({ state = "failed" }) => [heading(usersView.title()), card("", userSearch()), stuckPrizes(state)],
};

export function userSearch() {
  const id = h("input", { name: "id", required: true, pattern: ".*\\S.*", autofocus: true, autocomplete: "off" });
  id.autocapitalize = "none";
  function onsubmit(event) {
    event.preventDefault();
    go(href("user", { id: id.value.trim() }));
  }
  const find = h("button.primary", t("Find", "查找"));
  return h("form.filters.search", { role: "search", onsubmit }, field(t("User ID", "用户 ID"), id), find);
}

function stuckPrizes(state) {
  const states = {
    failed: t("Failed", "发放失败"),
    pending: t("Waiting", "等待发放"),
    expired: t("Expired", "已过期"),
  };
  const chosen = Object.hasOwn(states, state) ? state : "failed";
  const columns = [
    { title: t("User", "用户"), cell: (win) => userLink(win.userId) },
    { title: t("Prize", "奖品"), cell: (win) => win.title || win.awardId },
    { title: t("Campaign", "活动"), cell: (win) => win.campaign },
    { title: t("Won", "中奖时间"), cell: (win) => time(win.drawTime) },
    { title: t("Last error", "最近的错误"), cell: (win) => win.lastError },
  ];
  const list = paged(async (pageToken) => {
    const request = { state: `WIN_STATE_${chosen.toUpperCase()}`, includeHeld: true, pageSize: PAGE_SIZE, pageToken };
    const { wins, nextPageToken } = await rpc("award.ListDeliveries", request);
    return [table(columns, wins, t("No prize is in this state.", "没有处于此状态的奖品。")), nextPageToken];
  });
  const title = t("Prizes that have not been delivered", "尚未发放的奖品");
  return card(title, tabs(t("State", "状态"), "state", states, {}, chosen), list);
}
