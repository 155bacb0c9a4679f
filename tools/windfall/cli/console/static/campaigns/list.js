// All campaigns, and what is about to run out.

import { ask, can } from "../api.js";
import { fill, h } from "../dom.js";
import { count } from "../format.js";
import { t } from "../language.js";
import { href } from "../router.js";
import { column, field, filters, goButton, heading, link, loading, missingNotice, paged, table } from "../ui.js";
import { meter, shareLeft } from "./supplies.js";
import { stateBadge } from "./words.js";

const LOW_SHOWN = 6;

export function showList({ search = "", low, page }) {
  const create = can("activity.PutActivity") && goButton(t("New campaign", "新建活动"), "campaign-new", {}, "primary");
  const finder = filters(
    field(t("Id or title", "ID 或名称"), h("input", { name: "search", type: "search" })),
    t("Search", "搜索"),
  );
  let listed;
  const list = paged((after) => (listed = campaigns(search, after)));
  const lowList = () =>
    loading(async () => {
      await listed.catch(() => null); // the list comes first, as it is the way to a campaign's Pause
      return lowSupplies(low === "all");
    });
  return [
    heading(t("Campaigns", "营销活动"), create),
    !(search || page) && h("section.card.running-out", h("h2", t("About to run out", "即将用完")), lowList()),
    h("section.card.campaigns", finder, list),
  ];
}

// It shows what it has found while it goes through the campaigns, and stops if the reader leaves.
function lowSupplies(showsAll) {
  const [holder, supplies, silent] = [h(".loaded"), [], new Set()];
  async function check(after) {
    const found = await ask("list_low_supplies", { after });
    supplies.push(...found.supplies);
    supplies.sort((one, other) => other.waiting - one.waiting || shareLeft(one) - shareLeft(other));
    found.silent.forEach((service) => silent.add(service));
    const none = t(
      "No budget, stock or pool of codes is down to its last tenth.",
      "预算、库存和兑换码的剩余都在一成以上。",
    );
    const isWell = !(supplies.length || silent.size || found.next);
    const goesOn = found.next && (holder.isConnected || !after);
    fill(
      holder,
      missingNotice([...silent]),
      tiles(supplies, showsAll),
      isWell && h("p.quiet", none),
      goesOn && loading(() => check(found.next).then(() => null)),
    );
    return holder;
  }
  return check("");
}

function tiles(supplies, showsAll) {
  const shown = showsAll ? supplies : supplies.slice(0, LOW_SHOWN);
  const tile = (each) =>
    h("a.tile", { href: href("campaign", { id: each.campaign }) }, h("small", each.campaign), meter(each));
  const all = count(supplies.length);
  return [
    shown.length > 0 && h(".tiles", shown.map(tile)),
    shown.length < supplies.length && link(t(`Show all ${all}`, `查看全部 ${all} 项`), "campaigns", { low: "all" }),
  ];
}

async function campaigns(search, after) {
  const found = await ask("list_campaigns", { search, after });
  const columns = [
    column(t("Campaign", "活动"), ({ id, title }) => [link(title || id, "campaign", { id }), title && h("small", id)]),
    column(t("State", "状态"), (each) => stateBadge(each.state)),
    column(t("Budget", "预算"), (each) => emptiest(each, true)),
    column(t("Stock", "库存"), (each) => emptiest(each, false)),
  ];
  const none = search
    ? t("No campaign matches.", "没有匹配的活动。")
    : t("There are no campaigns yet.", "还没有活动。");
  const total =
    found.count > 0 && h("small", t(`Campaigns in all: ${count(found.count)}`, `共 ${count(found.count)} 个活动`));
  return [[missingNotice(found.silent), table(columns, found.campaigns, none), total], found.next];
}

function emptiest(campaign, isBudget) {
  const [first, ...others] = campaign.supplies
    .filter((each) => (each.kind === "budget") === isBudget)
    .sort((one, other) => other.is_low - one.is_low || shareLeft(one) - shareLeft(other));
  if (!first) return h("span.quiet", "—");
  const more =
    others.length > 0 && h("small", t(`and ${count(others.length)} more`, `另有 ${count(others.length)} 项`));
  return [meter(first, campaign.state === "ended"), more];
}
