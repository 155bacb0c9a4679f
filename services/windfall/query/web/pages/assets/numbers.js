// Numbers and times as the pages print them.

const MAX_DECIMALS = 6; // of a percentage, so that two fit beside a prize's title on a phone

export const count = (number) => number.toLocaleString("en");

// Sums come as text, since they can pass what a Number holds. CNY is counted in fen.
export function money(amount, unit, { points } = { points: "points" }) {
  const whole = BigInt(amount);
  if (unit !== "CNY") return `${count(whole)} ${unit === "points" ? points : unit}`;
  return `¥${count(whole / 100n)}.${String(whole % 100n).padStart(2, "0")}`;
}

// Keeps three digits of the distance to 0% or 100%, so that only never and always look like those.
export function percent(share) {
  if (share === 0 || share === 1) return `${share * 100}%`;
  const [distance, least] = [Math.min(share, 1 - share) * 100, 1 / 10 ** MAX_DECIMALS];
  if (distance < least) return share < 0.5 ? `<${least}%` : `>${100 - least}%`;
  const decimals = Math.min(Math.max(2 - Math.floor(Math.log10(distance)), 2), MAX_DECIMALS);
  return `${Number((share * 100).toFixed(decimals))}%`;
}

// An exact rate is "0.03%" or "1/3". A short percentage is shown as it is, and any other is rounded.
export function rate(exact) {
  if (/^\d+(\.\d{1,6})?%$/.test(exact)) return exact;
  const [part, whole = 100] = exact.split("/").map(parseFloat);
  return percent(Math.min(part / whole, 1 - Number.EPSILON)); // a Number would round 18 nines up to 1
}

export function moment(time, words) {
  const parts = { year: "numeric", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" };
  return new Date(time).toLocaleString(words.tag, { ...parts, hourCycle: "h23", timeZoneName: "short" });
}
