// The shop. The server says why an item can't be bought, so the page holds no rule of its own.

import { ask } from "../actions.js";
import { Failure, isUnanswered, list, write } from "../api.js";
import { config } from "../config.js";
import { explain } from "../failures.js";
import { priceOf, t, titleOf } from "../format.js";
import { empty, h, picture } from "../ui.js";

// With expectedPrices, the player never pays a price that they were not shown.
const orderOf = (item) => ({ itemId: item.id, expectedPrices: item.prices });

export async function load() {
  const { rows } = await list("activity.ListItems", { campaign: config.campaign }, "items");
  return rows.map((row) => ({ ...row, isOwed: isUnanswered("activity.Redeem", orderOf(row.item)) }));
}

export function view(listings) {
  if (!listings.length) return empty("bag", h("p", t("The shop is empty for now.", "商城暂无商品。")));
  return h("ul.items", listings.map(tile));
}

function tile({ item, award, stockLeft, refusal, isOwed }) {
  const [title, price] = [item.title ?? titleOf(award), priceOf(item.prices)];
  const description = item.description ?? award.description;
  const terms = () => [description && h("p.hint", description), h("p.amount", price)];
  const onclick = () =>
    ask(t(`Redeem ${title}?`, `兑换 ${title}？`), terms(), t("Pay", "确认兑换"), () => redeem(item, award, title));
  let note = stockLeft && t(`${stockLeft} left`, `剩余 ${stockLeft} 件`);
  if (refusal) note = explain(new Failure(refusal.reason, refusal.metadata));
  if (isOwed) note = t("Your last order got no answer. Redeem to finish it.", "上次兑换未收到结果，点击兑换即可继续。");
  return h("li.card",
    picture(item.image ?? award.image, award.credit ? "coin" : award.code ? "ticket" : "gift"),
    h("h2", title),
    h("b.price", price),
    h("small", note),
    h("button.primary", { id: `item-${item.id}`, disabled: refusal && !isOwed, onclick }, t("Redeem", "兑换")));
}

async function redeem(item, award, title) {
  const { replayed } = await write("activity.Redeem", orderOf(item));
  return [
    t("It's yours", "兑换成功"),
    h("p.amount", title),
    replayed && h("p", t("Your earlier try had worked. You paid once.", "之前的兑换已成功，只扣款一次。")),
    !award.credit && h("p.hint", t("You will find it under Prizes.", "请到“奖品”中查看或领取。")),
  ];
}
