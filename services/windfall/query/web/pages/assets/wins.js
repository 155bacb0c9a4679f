// The list of winners. A row stays the same node for as long as it is listed, so it stays selected.

import { byId, element, update } from "./dom.js";
import { money } from "./numbers.js";

const WINS_KEPT = 50;

const list = byId("wins");
let listed = []; // the newest first

export const hasWins = () => listed.length > 0;

function cells(win, words) {
  const drawn = new Date(win.draw_time);
  const isToday = drawn.toDateString() === new Date().toDateString();
  const when = isToday ? { timeStyle: "medium", hourCycle: "h23" } : { month: "short", day: "numeric" };
  const amount = win.amount ? money(win.amount, win.unit, words) : "";
  return [
    element("bdi", "user", win.masked_user_id),
    element("span", "prize", element("bdi", "", win.title ?? win.prize_id), element("span", "amount", amount)),
    element("time", "", drawn.toLocaleString(words.tag, when)),
  ];
}

export function addWins(arrived, words) {
  const isFirst = !hasWins();
  for (const win of arrived.slice(-WINS_KEPT)) {
    if (listed.some((each) => each.win.id === win.id)) continue; // a reconnection brings the last few again
    const time = Date.parse(win.draw_time);
    const newer = listed.filter((each) => each.time > time).length;
    const row = element("li", !isFirst && win === arrived.at(-1) ? "new" : "", ...cells(win, words));
    list.insertBefore(row, listed[newer]?.row ?? null);
    listed.splice(newer, 0, { win, time, row });
  }
  for (const { row } of listed.slice(WINS_KEPT)) {
    if (!getSelection()?.containsNode(row, true)) row.remove();
  }
  listed = listed.filter(({ row }) => row.isConnected);
}

export function removeWins(ids) {
  for (const { win, row } of listed) if (ids.includes(win.id)) row.remove();
  listed = listed.filter(({ row }) => row.isConnected);
}

export function translateWins(words) {
  for (const { win, row } of listed) update(row, ...cells(win, words));
}
