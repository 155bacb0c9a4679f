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
  const isEmptyPool = kind === "codes" && !supply.total;
  const warning = isLow && h("b", supply.left ? t("Low · ", "即将用完 · ") : t("Used up · ", "已用完 · "));
  const amounts = t(`${left} of ${total} left`, `剩余 ${left} / ${total}`);
  return h(
    `.meter${isLow ? ".low" : ""}`,
    h("span.what", kind === "budget" ? kindName(kind) : [supply.title || id, " ", h("small", kindName(kind))]),
    h("progress", { value: shareLeft(supply), ariaHidden: "true" }),
    h(
      "small.left",
      isEmptyPool ? h("b", t("No codes have been added", "尚未导入兑换码")) : [warning, amounts],
      waiting > 0 && t(` · wins waiting: ${count(waiting)}`, ` · ${count(waiting)} 个中奖待发码`),
    ),
  );
}
