// Which of a campaign file's values the form offers.
//
// A section has `headings` by name, and rows. A row has the `path` to its mapping, with ids for the items of
// lists, and under a heading's name the value that it offers: {key, value, placeholder, unit, isTime}.

import { t } from "../language.js";
import { kindName } from "./words.js";

export function formSections(file, suiteZone) {
  const { awards = [], strategies = [], activities = [], budgets = [], stocks = [], shop = [] } = file;
  const { lotteries = [], rebates = [] } = file;
  const titles = new Map(awards.map((each) => [each.id, each.title]));
  const limit = (holder, key) => ({ key, value: holder[key], placeholder: t("No limit", "不限") });
  const row = (path, { id, award, title = titles.get(award) }, more) => ({
    path: [...path, id ?? award],
    id: id ?? award,
    title,
    ...more,
  });
  const stockOf = (each) => !each.shared_stock && limit(each, "stock");

  function odds({ id, title, prizes }) {
    const key = prizes.some((each) => "rate" in each) ? "rate" : "weight";
    const note = ({ shared_stock: stock }) => stock && `${kindName("stock")}: ${stock}`;
    const rateHint = t(
      "The rates total 100%. Write “rest” for the prize that takes what the others leave.",
      "概率之和须为 100%。其中一个奖品可填“rest”，表示剩余的全部概率。",
    );
    return {
      title: `${t("Odds", "概率")} · ${title || id}`,
      hint: key === "rate" && rateHint,
      headings: { chance: key === "rate" ? t("Rate", "概率") : t("Weight", "权重"), stock: t("Total stock", "总库存") },
      rows: prizes.map((each) =>
        row(["strategies", id, "prizes"], each, {
          chance: { key, value: each[key] },
          stock: stockOf(each),
          note: note(each),
        }),
      ),
    };
  }

  const limitRow = (kind, path, each, total) => total && row(path, each, { note: kindName(kind), total });
  const budgetRow = ({ unit = "points", total }) =>
    limitRow("budget", ["budgets"], { id: unit }, { key: "total", value: total, unit });
  const limits = [
    budgets.map(budgetRow),
    stocks.map((each) => limitRow("stock", ["stocks"], each, { key: "total", value: each.total })),
    shop.map((each) => limitRow("item", ["shop"], each, stockOf(each))),
    activities.map((each) => limitRow("draw_cap", ["activities"], each, limit(each, "draw_cap"))),
    activities.map(({ id, skus = [] }) =>
      skus.map((each) => limitRow("sku", ["activities", id, "skus"], each, stockOf(each))),
    ),
  ];

  const time = (holder, key) => ({ key, value: holder[key], isTime: true });
  const span = (holder, name, zone = suiteZone) => ({
    begins: time(holder, "begins"),
    ends: !holder.daily && time(holder, "ends"),
    note: `${name} · ${holder.timezone ?? zone}`,
  });
  const dated = (kind, section) => (each) => row([section], each, span(each, kindName(kind)));
  function released(path, each, zone) {
    if (!each.release) return null;
    const made = row(path, each, span(each.release, t("Release of stock", "库存投放"), zone));
    return { ...made, path: [...made.path, "release"] };
  }
  const uses = (id) => (each) => [each, ...(each.segment_odds ?? [])].some(({ strategy }) => strategy === id);
  const zoneOf = (id) => activities.find(uses(id))?.timezone;
  const windows = [
    activities.map(dated("activity", "activities")),
    shop.map(dated("item", "shop")),
    rebates.map(dated("rebate", "rebates")),
    strategies.map(({ id, prizes }) => prizes.map((each) => released(["strategies", id, "prizes"], each, zoneOf(id)))),
    stocks.map((each) => released(["stocks"], each)),
    shop.map((each) => released(["shop"], each, each.timezone)),
  ];

  const dates = { begins: t("Begins", "开始"), ends: t("Ends", "结束") };
  return [
    ...strategies.map(odds),
    {
      title: t("Budget and stock", "预算与库存"),
      hint: t(
        "Each is a total that counts what has been used. Raise it to restock.",
        "填写的是包含已用部分的总量，调高即可补充。",
      ),
      headings: { total: t("Total", "总量") },
      rows: limits.flat(2).filter(Boolean),
    },
    {
      title: t("Dates", "时间"),
      hint: t("Each time is in its row's zone. Leave it empty for no limit.", "时间按所在行的时区填写，留空表示不限。"),
      headings: dates,
      rows: windows.flat(2).filter(Boolean),
    },
    {
      title: t("Lotteries", "定时开奖"),
      headings: { ...dates, draw: t("Draw", "开奖") },
      rows: lotteries.map((each) => ({ ...dated("lottery", "lotteries")(each), draw: time(each, "draw_at") })),
    },
  ];
}
