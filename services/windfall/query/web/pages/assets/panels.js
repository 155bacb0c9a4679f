// Each turns one part of the board's data into elements.

import { count, element, money, row } from "./dom.js";

const LOW_STOCK = 0.1;

export const quiet = (text) => element("p", "quiet", text);
export const problem = (text) => element("p", "problem", text);

const percent = (share) => `${Number((share * 100).toPrecision(3))}%`;

export function totals({ players, draws, exchanges, paid }) {
  const sums = Object.entries(paid).map(([unit, amount]) => money(amount, unit));
  const tiles = { Players: [count(players)], Draws: [count(draws)], Exchanges: [count(exchanges)] };
  return Object.entries({ ...tiles, "Credit paid": sums.length ? sums : ["0"] }).map(([name, values]) =>
    element("div", "card", element("span", "", name), ...values.map((value) => element("b", "", value))),
  );
}

export function odds({ odds, ordinary_draws: draws, version }) {
  const rows = odds.map(({ title, share, picked, won }) =>
    row("td", [title, percent(share), draws ? percent(picked / draws) : "–", count(won)]),
  );
  return [
    element("table", "", row("th", ["Prize", "Declared", "Observed", "Won"]), ...rows),
    quiet(
      `Version ${version}. Observed is what the wheel picked in ${count(draws)} ordinary draws. ` +
        "Won is after locks, stock, milestones and pity.",
    ),
  ];
}

export function stock({ stock }) {
  const lines = stock.map(({ kind, title, left, total }) => {
    const [filled, share] = [element("div", ""), total ? left / total : 0];
    filled.style.width = `${share * 100}%`;
    return element(
      "div",
      share <= LOW_STOCK ? "stock low" : "stock",
      element("span", "", title, element("small", "", kind)),
      element("span", "", `${count(left)} of ${count(total)}`),
      element("div", "bar", filled),
    );
  });
  return lines.length ? lines : [quiet("Nothing here is limited.")];
}

export function toggles(all) {
  const lines = all.map(({ key, value, overridden }) =>
    element("div", overridden ? "set" : "", element("span", "", key), element("span", "", value)),
  );
  return [element("div", "toggles", ...lines), quiet("Those in red have been set. The rest are defaults.")];
}

export function letters(byService) {
  const lines = Object.entries(byService).flatMap(([service, { data, error }]) => {
    if (error) return problem(`${service}: ${error}`);
    const own = data.letters.map((each) =>
      element(
        "div",
        "letter",
        element("b", "", `${service}: ${each.event}`),
        ` for ${each.user_id}`,
        element("code", "", each.id),
        element("code", "", each.error),
      ),
    );
    return data.has_more ? [...own, quiet(`${service} has more. “windfall dead-letters list” shows all.`)] : own;
  });
  return lines.length ? lines : [quiet("None are waiting.")];
}
