// Finding a user: by their id, or among those whose prizes are stuck.

import { h } from "../dom.js";
import { t } from "../language.js";
import { go, href } from "../router.js";
import { card, column, field, heading, listTable, tabs } from "../ui.js";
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
    column(t("User", "用户"), (win) => userLink(win.userId)),
    column(t("Prize", "奖品"), (win) => win.title || win.awardId),
    column(t("Campaign", "活动"), (win) => win.campaign),
    column(t("Won", "中奖时间"), (win) => time(win.drawTime)),
    column(t("Last error", "最近的错误"), (win) => win.lastError),
  ];
  const request = { state: `WIN_STATE_${chosen.toUpperCase()}`, includeHeld: true };
  const none = t("No prize is in this state.", "没有处于此状态的奖品。");
  const list = listTable("award.ListDeliveries", request, "wins", columns, none);
  const title = t("Prizes that have not been delivered", "尚未发放的奖品");
  return card(title, tabs(t("State", "状态"), "state", states, {}, chosen), list);
}
