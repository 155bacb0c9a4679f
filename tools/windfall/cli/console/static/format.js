// Amounts in their unit, and times with their zone.

import { session } from "./api.js";
import { t } from "./language.js";

const EXAMPLES = 5;

export const count = (number = 0) => BigInt(number).toLocaleString("en");
// A 64-bit integer arrives as text, and "0" is truthy.
export const isSome = (number = 0) => BigInt(number) !== 0n;
// "WIN_STATE_CLAIMED" as "claimed".
export const stateOf = (name = "") => name.split("_STATE_").at(-1).toLowerCase();

export const unitName = (unit) => (unit === "points" ? t("points", "积分") : unit);

// CNY is counted in fen.
export function money(amount = 0, unit = "points") {
  const whole = BigInt(amount);
  if (unit !== "CNY") return `${count(whole)} ${unitName(unit)}`;
  const size = whole < 0n ? -whole : whole;
  return `${whole < 0n ? "-" : ""}¥${count(size / 100n)}.${String(size % 100n).padStart(2, "0")}`;
}

export const allMoney = (parts) => parts.map(({ amount, unit }) => money(amount, unit)).join(" + ");

export const percent = (share) => `${Number((share * 100).toPrecision(4))}%`;

// The first few, and how many there are if that is more.
export const some = (items) =>
  items.slice(0, EXAMPLES).join(", ") + (items.length > EXAMPLES ? ` … (${count(items.length)})` : "");

// What someone typed, in the unit's smallest part, or null if it is not an amount. CNY is typed in yuan.
export function parseAmount(text, unit = "points") {
  const parts = text
    .normalize("NFKC")
    .trim()
    .match(/^¥?(\d{1,3}(?:,\d{3})+|\d+)(?:\.(\d{1,2}))?$/);
  if (!parts || (parts[2] && unit !== "CNY")) return null;
  return String(BigInt(parts[1].replaceAll(",", "") + (unit === "CNY" ? (parts[2] ?? "").padEnd(2, "0") : "")));
}

// Such as 2027-02-17 20:00:05 GMT+8.
export function moment(time, timeZone = session.timezone) {
  if (!time) return "";
  const digits = Object.fromEntries(["month", "day", "hour", "minute", "second"].map((part) => [part, "2-digit"]));
  const format = new Intl.DateTimeFormat("en", {
    ...digits,
    year: "numeric",
    hourCycle: "h23",
    timeZone,
    timeZoneName: "shortOffset",
  });
  const is = Object.fromEntries(format.formatToParts(new Date(time)).map(({ type, value }) => [type, value]));
  return `${is.year}-${is.month}-${is.day} ${is.hour}:${is.minute}:${is.second} ${is.timeZoneName}`;
}
