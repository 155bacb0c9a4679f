// Two languages, amounts in their unit, and times with their zone.

import { fragment } from "./address.js";
import { call, player } from "./api.js";

export const t = (english, chinese) =>
  (fragment().get("lang") ?? navigator.language).startsWith("zh") ? chinese : english;
export const locale = () => t("en", "zh-CN");
export const counted = (number = 0, word) => `${number} ${word}${Number(number) === 1 ? "" : "s"}`;

const unitTitles = new Map([["points", ""], ["CNY", ""]]);

// Looks up the title of each of the campaign's own units that these answers name.
export async function learnUnits(answers) {
  const named = new Set();
  JSON.stringify(answers, (key, value) => (key === "unit" && !unitTitles.has(value) && named.add(value), value));
  const learn = async (unitId) => unitTitles.set(unitId, (await call("credit.GetUnit", { unitId })).unit.title);
  await Promise.allSettled([...named].map(learn)); // without its title, a unit is shown by its id
}

// An amount is a whole number of the unit's smallest part, so CNY is in fen.
export function money(amount = 0, unit = "points") {
  const whole = BigInt(amount);
  if (unit === "CNY") return `¥${(whole / 100n).toLocaleString("en")}.${String(whole % 100n).padStart(2, "0")}`;
  const name = unit === "points" ? t(whole === 1n ? "point" : "points", "积分") : unitTitles.get(unit) || unit;
  return `${whole.toLocaleString("en")} ${name}`;
}

export function range(min, max = min, unit = "points") {
  if (min === max) return money(min, unit);
  return `${unit === "CNY" ? money(min, unit) : BigInt(min).toLocaleString("en")}–${money(max, unit)}`;
}

export const priceOf = (prices) => prices.map(({ amount, unit }) => money(amount, unit)).join(" + ");

export function titleOf({ id, title, credit, nothing }) {
  if (title) return title;
  if (credit) return range(credit.min, credit.max, credit.unit);
  return nothing ? t("No prize", "谢谢参与") : id;
}

export function moment(time) {
  const parts = { year: "numeric", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" };
  const zone = { timeZone: player.timezone, timeZoneName: "short", hourCycle: "h23" };
  return new Date(time).toLocaleString(locale(), { ...parts, ...zone });
}
