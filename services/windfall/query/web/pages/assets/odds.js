// The parts of the odds that both pages show, in the language of `words`.

import { element } from "./dom.js";
import { rate } from "./numbers.js";

const NOTHING = "windfall.nothing"; // what a draw wins when the budget can pay nothing else

export function prizeCell(prize, words, remark = "") {
  const unlock = prize.unlock_after ? words.unlock(prize.unlock_after) : "";
  const title = prize.prize_id === NOTHING ? words.nothing : prize.title;
  return element("span", "", title, element("small", "", remark || (words.causes[prize.availability] ?? unlock)));
}

export function rateCell(exact) {
  const cell = element("span", "", rate(exact));
  cell.title = exact;
  return cell;
}

export function promises({ milestones, pity }, words) {
  return [...milestones, ...pity].map((each) => {
    const prizes = each.titles.join(words.or);
    if (each.availability !== "available") return element("li", "problem", words.notPromised(prizes));
    if (each.when) return element("li", "", words[each.when](each.draw, prizes));
    const featured = each.featured.length ? words.featured(each.featured.join(words.or)) : "";
    return element("li", "", words.pity(each.within, [...each.titles, ...each.better].join(words.or)) + featured);
  });
}
