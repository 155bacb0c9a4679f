// The odds of a campaign's strategies, as declared and as they are now.

import { rpc } from "../api.js";
import { h } from "../dom.js";
import { count, moment, percent } from "../format.js";
import { t } from "../language.js";
import { column, table } from "../ui.js";
import { named } from "./parts.js";
import { stateBadge } from "./words.js";

export const oddsTables = (strategies) => Promise.all(strategies.map(oddsTable));

async function oddsTable({ id, title }) {
  const odds = await rpc("strategy.GetOdds", { strategyId: id });
  const columns = [
    column(t("Prize", "奖品"), (each) => named(each.award?.title, each.prizeId)),
    column(t("Declared", "设定概率"), (each) => each.rate, true),
    column(t("Now", "当前概率"), now, true),
    column(t("Stock left", "剩余库存"), stock, true),
  ];
  const version = h("small", t(`version ${odds.version}`, `第 ${odds.version} 版`));
  return h(".odds", h("h3", title || id, " ", version), table(columns, [...odds.prizes, ...(odds.consolations ?? [])]));
}

function now({ availability, rateNow }) {
  if (availability !== "AVAILABILITY_AVAILABLE") return stateBadge(availability);
  // An exact fraction can have 18 digits on each side.
  const [above, below] = rateNow.split("/");
  return below ? h("span", { title: rateNow }, `≈ ${percent(above / below)}`) : rateNow;
}

function stock({ stock: total, stockLeft, stockId, nextReleaseTime }) {
  if (total === undefined) return h("span.quiet", t("No limit", "不限"));
  return [
    `${count(stockLeft)} / ${count(total)}`,
    stockId && h("small", t(`shared: ${stockId}`, `共享：${stockId}`)),
    nextReleaseTime && h("small", t(`more at ${moment(nextReleaseTime)}`, `${moment(nextReleaseTime)} 投放下一批`)),
  ];
}
