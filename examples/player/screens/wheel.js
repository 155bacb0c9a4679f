// The wheel and its odds. The server decides the draw, and the wheel then turns to what was won.

import { ask, perform } from "../actions.js";
import { call, isUnanswered, list, player, write } from "../api.js";
import { config } from "../config.js";
import { explain } from "../failures.js";
import { counted, money, priceOf, t, titleOf } from "../format.js";
import { empty, h } from "../ui.js";

const SPIN_MS = 4000;
const MAX_NAMED_SLICES = 10; // a fuller wheel shows each prize's number in the list of odds
let restsOn; // the prize that was last won, which stays under the pointer when the wheel is drawn again

export async function load() {
  const { activities } = await call("activity.ListActivities", { campaign: config.campaign, openOnly: true });
  if (!activities) return {};
  const [activity] = activities;
  const mine = { activityId: activity.id, userId: player.id };
  const [wheel, { quota }, skus] = await Promise.all([
    call("activity.ListPrizes", mine),
    call("activity.GetQuota", mine),
    list("activity.ListSkus", mine, "skus"),
  ]);
  const isOwed = isUnanswered("activity.Draw", { activityId: activity.id });
  return { activity, wheel, quota, isOwed, offers: skus.rows.filter(({ sku }) => sku.price) };
}

export function view({ activity, wheel, quota, isOwed, offers }) {
  if (!activity) return empty("wheel", h("p", explain({ reason: "ACTIVITY_NOT_OPEN" })));
  const prizes = [...wheel.prizes, ...(wheel.consolations ?? [])];
  const left = quota.dayLeft ?? 0;
  const status = wheel.whyNoDraws
    ? explain({ reason: "ACTIVITY_NOT_OPEN" })
    : t(`${counted(left, "spin")} left today`, `今日还可抽 ${left} 次`);
  const disc = paint(h(".disc", { "aria-hidden": "true" }), prizes);
  const disabled = !isOwed && (!left || Boolean(wheel.whyNoDraws));
  const onclick = () => perform(() => spin(activity.id, disc, prizes));
  return [
    h(".card.centred",
      activity.title && h("h2", activity.title),
      h(".wheel", disc, h("button", { id: "spin", disabled, onclick }, t("Spin", "抽奖"))),
      h("p", h("b", status)),
      isOwed && h("p.hint", t("Your last spin got no answer. Spin to finish it.", "上次抽奖未收到结果，点击抽奖即可继续。")),
      offers.map(offer)),
    h(".card",
      h("h2", t("Odds of your next spin", "下一次抽奖的概率")),
      h("ol.odds", prizes.map(odds)),
      h("p.hint", t("The size of a slice does not show its odds.", "扇区大小不代表中奖概率。"))),
  ];
}

// Slice 0 is centred under the pointer when the angle is 0, and the others follow it clockwise.
const restingAngle = (prizes) =>
  (-360 / prizes.length) * Math.max(0, prizes.findIndex(({ prizeId }) => prizeId === restsOn));

function paint(disc, prizes) {
  const size = 360 / prizes.length;
  const colour = (index) => (index % 2 ? 2 : index && index === prizes.length - 1 ? 3 : 1);
  const stops = prizes.map((_, index) => `var(--slice-${colour(index)}) ${index * size}deg ${(index + 1) * size}deg`);
  const labels = prizes.map(({ award, rateNow }, index) => {
    const name = prizes.length > MAX_NAMED_SLICES ? String(index + 1) : titleOf(award);
    const label = h(rateNow === "0%" ? ".slice.out" : ".slice", h("span", name));
    label.style.transform = `rotate(${index * size}deg)`;
    return label;
  });
  disc.style.background = `conic-gradient(from ${-size / 2}deg, ${stops})`;
  disc.style.transform = `rotate(${restingAngle(prizes)}deg)`;
  disc.style.setProperty("--label-width", `${Math.min(30, 170 / prizes.length)}%`);
  disc.replaceChildren(...labels);
  return disc;
}

async function spin(activityId, drawn, shown) {
  const [won] = (await write("activity.Draw", { activityId })).results;
  const disc = document.querySelector(".disc") ?? drawn; // a retry may come after the screen was drawn again
  // If a prize has run out since the wheel was drawn, the draw can win something that is not on it.
  const isShown = shown.some(({ prizeId }) => prizeId === won.prizeId);
  const prizes = isShown ? shown : [...shown, { prizeId: won.prizeId, award: { title: nameOf(won) } }];
  document.querySelector("dialog").close();
  await turn(disc, prizes, won.prizeId);
  if (won.kind === "AWARD_KIND_NOTHING") return [t("No luck this time", "很遗憾，未中奖"), won.title];
  const hint = won.kind === "AWARD_KIND_CREDIT"
    ? t("It goes to your balance.", "将计入你的余额。")
    : t("You will find it under Prizes.", "请到“奖品”中查看或领取。");
  return [t("You won!", "恭喜中奖！"), h("p.amount", nameOf(won)), h("p.hint", hint)];
}

const nameOf = ({ amount, unit, title, awardId }) => (amount ? money(amount, unit) : (title ?? awardId));

function turn(disc, prizes, prizeId) {
  const from = disc.style.transform;
  restsOn = prizeId;
  paint(disc, prizes);
  const duration = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : SPIN_MS;
  const transform = [from, `rotate(${restingAngle(prizes) + 5 * 360}deg)`];
  return disc.animate({ transform }, { duration, easing: "cubic-bezier(.2, .1, .1, 1)" }).finished;
}

function odds({ award, rateNow, availability, drawsToUnlock }) {
  const why = {
    AVAILABILITY_SOLD_OUT: t("all won", "已抽完"),
    AVAILABILITY_OVER_BUDGET: t("all won", "已抽完"),
    AVAILABILITY_UNRELEASED: t("more to come", "稍后补货"),
    AVAILABILITY_CAPPED: t("you have reached its limit", "已达中奖上限"),
    AVAILABILITY_LOCKED: t(`unlocks after ${counted(drawsToUnlock, "spin")}`, `再抽 ${drawsToUnlock} 次解锁`),
  }[availability];
  return h("li", h("span", titleOf(award), why && h("small", why)), h("b", rateNow));
}

function offer({ sku, refusal }) {
  const spins = t(counted(sku.draws, "spin"), `${sku.draws} 次抽奖`);
  const expectedPrices = [{ amount: sku.price, unit: sku.unit }, ...(sku.extraPrices ?? [])];
  const price = priceOf(expectedPrices);
  const buy = async () => {
    await write("activity.Exchange", { skuId: sku.id, expectedPrices });
    return [t("Spins added", "兑换成功"), h("p.amount", spins)];
  };
  const onclick = () => ask(t(`Get ${spins}?`, `兑换 ${spins}？`), h("p.amount", price), t("Pay", "确认兑换"), buy);
  const label = t(`Get ${spins} for ${price}`, `${price}兑换 ${spins}`);
  return h("button", { id: `sku-${sku.id}`, disabled: Boolean(refusal), onclick }, label);
}
