// Text only ever becomes text nodes, so no title or user id can be markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export const row = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));

export const count = (number) => number.toLocaleString("en");

// Amounts come as text, since they can pass what a Number holds. CNY is counted in fen.
export function money(amount, unit, unitName = unit) {
  const whole = BigInt(amount);
  if (unit !== "CNY") return `${count(whole)} ${unitName}`;
  return `¥${count(whole / 100n)}.${String(whole % 100n).padStart(2, "0")}`;
}

export function showStatus(isLive, text) {
  byId("status").classList.toggle("live", isLive);
  byId("status").textContent = text;
}

// Gives the status and the body. The status is 0 if the server gave no answer of its own.
export async function get(path, query, headers = {}) {
  try {
    const reply = await fetch(`${path}?${new URLSearchParams(query)}`, { headers, signal: AbortSignal.timeout(20_000) });
    return [reply.status, await reply.json()];
  } catch {
    return [0, {}];
  }
}
