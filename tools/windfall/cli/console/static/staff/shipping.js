// What is to be shipped.

import { can } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../language.js";
import { card, column, filters, heading, listTable } from "../ui.js";
import { campaignField, downloadButtons, time, userLink } from "./parts.js";
import { addressLine } from "./prizes.js";
import { trackingCard } from "./tracking.js";

export const shippingView = {
  name: "shipping",
  title: () => t("Shipping", "发货"),
  needs: "award.ListDeliveries",
  render({ campaign = "" }) {
    const list = h("", parcels(campaign));
    const note = t(
      "The oldest come first, and frozen users' prizes are left out. The download has them all, with columns for the carrier and the tracking number.",
      "按中奖时间从早到晚排列，不含冻结用户的奖品。下载的表格包含全部待发货奖品，并留有快递公司和单号两列。",
    );
    const tools = h(
      ".toolbar",
      filters(campaignField()),
      h(".actions", downloadButtons("shipping_file", { campaign })),
    );
    return [
      heading(shippingView.title()),
      can("award.ShipWin") && trackingCard(() => fill(list, parcels(campaign))),
      card(t("To be shipped", "待发货"), tools, h("p.quiet", note), list),
    ];
  },
};

function parcels(campaign) {
  const columns = [
    column(t("Prize", "奖品"), (win) => [win.title || win.awardId, win.campaign && h("small", win.campaign)]),
    column(t("User", "用户"), (win) => (can("award.ListWins") ? userLink(win.userId) : win.userId)),
    column(t("Address", "收货地址"), (win) => addressLine(win.address ?? {})),
    column(t("Won", "中奖时间"), (win) => time(win.drawTime)),
  ];
  const none = t("Nothing is waiting to be shipped.", "没有待发货的奖品。");
  return listTable("award.ListDeliveries", { state: "WIN_STATE_CLAIMED", campaign }, "wins", columns, none);
}
