// The names of a campaign's parts and states.

import { t } from "../language.js";
import { badge } from "../ui.js";

export function kindName(kind) {
  const names = {
    activity: t("Activity", "抽奖活动"),
    award: t("Award", "奖品"),
    blacklist: t("Blacklist", "黑名单"),
    budget: t("Budget", "预算"),
    codes: t("Codes", "兑换码"),
    draw_cap: t("Draw cap", "抽奖总次数"),
    item: t("Shop item", "商品"),
    lottery: t("Lottery", "定时开奖"),
    prize: t("Prize", "奖品"),
    rain: t("Rain", "红包雨"),
    rebate: t("Rebate", "返利"),
    sku: t("SKU", "抽奖次数商品"),
    stock: t("Shared stock", "共享库存"),
    strategy: t("Strategy", "抽奖策略"),
    unit: t("Unit", "单位"),
  };
  return names[kind] ?? kind;
}

// It takes a service's word, or the name of an enum's value such as LOTTERY_STATE_NOT_BEGUN.
export function stateBadge(state) {
  const word = state
    .replace(/^([A-Z]+_STATE|AVAILABILITY)_/, "")
    .toLowerCase()
    .replace(" ", "_");
  const [running, scheduled] = [[t("Running", "进行中"), "good"], [t("Not begun", "未开始")]];
  const states = {
    running,
    open: running,
    scheduled,
    not_begun: scheduled,
    not_started: scheduled,
    paused: [t("Paused", "已暂停"), "warn"],
    partly_paused: [t("Partly paused", "部分暂停"), "warn"],
    degraded: [t("Switched off by a toggle", "已被开关停用"), "warn"],
    draw_cap: [t("Draw cap used up", "总次数已用完"), "bad"],
    draft: [t("Draft", "草稿")],
    idle: [t("Nothing to run", "暂无玩法")],
    closed: [t("Closed", "已关闭")],
    ended: [t("Ended", "已结束")],
    expired: [t("Expired", "已过期")],
    funding: [t("Being funded", "正在注资"), "warn"],
    sold_out: [t("All gone", "已发完"), "bad"],
    unreleased: [t("Awaits release", "等待投放"), "warn"],
    over_budget: [t("Over budget", "预算不足"), "bad"],
    locked: [t("Locked", "未解锁")],
    ruled_out: [t("Ruled out", "被规则排除")],
    closing: [t("Counting entrants", "正在统计名单"), "warn"],
    to_draw: [t("To be drawn", "待开奖"), "warn"],
    drawing: [t("Partly drawn", "开奖中"), "warn"],
    drawn: [t("Drawn", "已开奖")],
    cancelling: [t("Being cancelled", "正在取消"), "warn"],
    cancelled: [t("Cancelled", "已取消")],
  };
  return badge(...(states[state === "LOTTERY_STATE_CLOSED" ? "to_draw" : word] ?? [word]));
}
