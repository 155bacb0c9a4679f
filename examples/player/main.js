// The frame: who is playing, their balances, the tabs, and loading the screen that the address names.
// A screen has `load()`, which only reads, and `view(data)`, which only draws.

import { isBusy } from "./actions.js";
import { fragment, linkTo, takeToken } from "./address.js";
import { identify, list, player } from "./api.js";
import { config } from "./config.js";
import { explain } from "./failures.js";
import { learnUnits, locale, money, t } from "./format.js";
import * as checkIn from "./screens/check-in.js";
import * as packets from "./screens/packets.js";
import * as prizes from "./screens/prizes.js";
import * as shop from "./screens/shop.js";
import * as wheel from "./screens/wheel.js";
import { empty, focusOn, h, icon } from "./ui.js";

const TABS = [
  { name: "check-in", screen: checkIn, iconName: "calendar", label: ["Check in", "签到"] },
  { name: "wheel", screen: wheel, iconName: "wheel", label: ["Wheel", "抽奖"] },
  { name: "packets", screen: packets, iconName: "packet", label: ["Packets", "红包"] },
  { name: "shop", screen: shop, iconName: "bag", label: ["Shop", "商城"] },
  { name: "prizes", screen: prizes, iconName: "gift", label: ["Prizes", "奖品"] },
];
const REFRESHES_MS = [0, 1000, 3000, 8000]; // credit and wins arrive a moment after the reply that promises them

const $ = (selector) => document.querySelector(selector);
const currentTab = () => TABS.find(({ name }) => name === fragment().get("screen")) ?? TABS[0];
let latest = 0; // the number of the newest load: the answers to older ones are dropped
let drawn = ""; // the data that is on the screen
let timers = [];

function navigate() {
  if (takeToken() || (fragment().get("user") ?? player.id) !== player.id) player.id = ""; // it may be someone else
  drawn = "";
  $("dialog").close();
  drawFrame();
  draw(h("p.loading", { role: "status" }, t("Loading…", "加载中…")));
  scrollTo(0, 0);
  refresh();
}

async function refresh() {
  const [mine, { screen }] = [++latest, currentTab()];
  try {
    if (!player.id) await identify();
    const [data] = await Promise.all([screen.load(), refreshWallet()]);
    await learnUnits(data);
    if (mine !== latest || (drawn && isBusy())) return; // a wheel that is turning must not be replaced
    $("#notice").textContent = "";
    if (drawn !== JSON.stringify(data)) draw(screen.view(data));
    drawn = JSON.stringify(data);
  } catch (failure) {
    if (!failure.reason) console.error(failure);
    if (mine === latest) showFailure(failure);
  }
}

// The screens work without the balances, so a failure here is not theirs.
async function refreshWallet() {
  try {
    const { rows } = await list("credit.ListBalances", {}, "balances");
    await learnUnits(rows);
    const amounts = (rows.length ? rows : [{}]).map(({ balance, unit }) => money(balance, unit));
    if ($("#wallet").textContent === amounts.join("")) return;
    $("#wallet").replaceChildren(...amounts.map((amount) => h("span", icon("coin"), amount)));
  } catch {
    $("#wallet").replaceChildren(h("span", t("Balance unavailable", "余额暂不可用")));
  }
}

function showFailure(failure) {
  const stale = t(" This may be out of date.", "以下内容可能不是最新的。");
  $("#notice").textContent = drawn && explain(failure) + stale;
  if (drawn) return;
  if (!player.id) $("#wallet").replaceChildren();
  const retry = h("button", { id: "reload", onclick: navigate }, t("Try again", "重试"));
  draw(empty(currentTab().iconName, h("p", { role: "alert" }, explain(failure)), retry));
}

function draw(content) {
  const focused = $("main").contains(document.activeElement) && document.activeElement;
  $("main").replaceChildren(h(".screen", content));
  if (focused) focusOn(focused.id);
}

function drawFrame() {
  document.documentElement.lang = locale();
  document.title = $("h1").textContent = t(config.title.en, config.title.zh);
  Object.assign($("#language"), { href: linkTo("lang", t("zh", "en")), lang: t("zh", "en"), text: t("中文", "English") });
  const hadFocus = $("nav").contains(document.activeElement);
  const link = (tab) => {
    const attributes = { href: linkTo("screen", tab.name), "aria-current": tab === currentTab() && "page" };
    return h("a", attributes, icon(tab.iconName), t(...tab.label));
  };
  $("nav").replaceChildren(...TABS.map(link));
  if (hadFocus) $("main").focus();
}

addEventListener("hashchange", navigate);
for (const event of ["online", "offline", "changed"]) addEventListener(event, refresh);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
addEventListener("acted", () => {
  timers.forEach(clearTimeout);
  timers = REFRESHES_MS.map((delay) => setTimeout(refresh, delay));
});
navigate();
