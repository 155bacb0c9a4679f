// How much is left of a budget, a stock or a pool of codes.

import { h } from "../dom.js";
import { count, money } from "../format.js";
import { t } from "../language.js";
import { kindName } from "./words.js";

export const shareLeft = (supply) => Number(supply.left) / Math.max(Number(supply.total), 1);

// Nobody need be warned about what an ended campaign has used up.
export function meter(supply, hasEnded = false) {
  const { kind, id, waiting } = supply;
  const [left, total] = [supply.left, supply.total].map((n) => (kind === "budget" ? money(n, id) : count(n)));
  const isLow = supply.is_low && (!hasEnded || waiting);
  return h(
    `.meter${isLow ? ".low" : ""}`,
    h("span.what", kind === "budget" ? kindName(kind) : [supply.title || id, " ", h("small", kindName(kind))]),
    h("progress", { value: shareLeft(supply), ariaHidden: "true" }),
    h(
      "small.left",
      isLow && h("b", Number(supply.left) ? t("Low · ", "即将用完 · ") : t("None left · ", "已用完 · ")),
      t(`${left} of ${total} left`, `剩余 ${left} / ${total}`),
      waiting > 0 && t(` · wins waiting: ${count(waiting)}`, ` · ${count(waiting)} 个中奖待发码`),
    ),
  );
}
