// One campaign. Each card loads alone, so that an activity can be paused while other services are down.

import { ask, can, rpc } from "../api.js";
import { fill, h } from "../dom.js";
import { failureNotice } from "../failures.js";
import { t } from "../language.js";
import { card, goButton, heading, loading, missingNotice, paged } from "../ui.js";
import { activityRows } from "./activities.js";
import { oddsTables } from "./odds.js";
import { codeTable, itemTable, lotteryTable, rainTable, rebateTable } from "./offers.js";
import { trail } from "./parts.js";
import { meter } from "./supplies.js";
import { stateBadge } from "./words.js";

export function showCampaign({ id = "" }) {
  const [about, body] = [h("p.about"), h(".campaign")];
  const top = heading(id, actions(id));
  let summary;

  async function supplies() {
    summary = ask("summarise_campaign", { campaign: id });
    const found = await summary.catch((error) => {
      if (["NOT_FOUND", "INVALID_ARGUMENT"].includes(error.reason)) {
        body.replaceWith(failureNotice(error));
        top.querySelector(".actions").remove();
      }
      throw error;
    });
    fill(about, stateBadge(found.state), found.title);
    const none = !found.silent.length && h("p.quiet", t("Nothing has a limit.", "没有设置任何上限。"));
    const meters = found.supplies.map((each) => meter(each, found.state === "ended"));
    return [missingNotice(found.silent), meters.length ? meters : none];
  }

  async function withStates(kind, show, listed) {
    const parts = await summary.then(
      (found) => found.parts,
      () => [],
    );
    return show(listed, (each) => parts.find((part) => part.kind === kind && part.id === each.id)?.state);
  }

  // A card with nothing in it is hidden.
  const section = (title, list, key, show, pageSize = 25) =>
    card(
      title,
      paged(async (pageToken) => {
        const page = await rpc(list, { campaign: id, pageSize, pageToken });
        return [page[key] && (await show(page[key])), page.nextPageToken];
      }, key),
    );

  const side = h(".side", card(t("Budget and stock", "预算与库存"), loading(supplies)));
  const first = h(
    ".first",
    section(t("Activities", "抽奖活动"), "activity.ListActivities", "activities", activityRows),
  );
  const rest = h(
    ".rest",
    section(t("Odds", "概率"), "strategy.ListStrategies", "strategies", oddsTables, 5),
    section(t("Lotteries", "定时开奖"), "activity.ListLotteries", "lotteries", lotteryTable),
    section(t("Shop", "商城"), "activity.ListItems", "items", (listed) => withStates("item", itemTable, listed)),
    section(t("Rebates", "返利"), "rebate.ListRebates", "rebates", (listed) =>
      withStates("rebate", rebateTable, listed),
    ),
    section(t("Rains", "红包雨"), "redpacket.ListRains", "rains", rainTable),
    section(t("Pools of codes", "兑换码池"), "award.ListAwards", "awards", codeTable, 1000),
  );
  top.querySelector("h1").after(about);
  return [trail(), top, fill(body, first, side, rest)];
}

function actions(id) {
  if (!can("activity.PutActivity")) return goButton(t("View the file", "查看配置文件"), "campaign-file", { id });
  return [
    goButton(t("Change", "修改"), "campaign-form", { id }, "primary"),
    goButton(t("Edit the file", "编辑配置文件"), "campaign-file", { id }),
    goButton(t("Copy", "复制"), "campaign-copy", { id }),
    goButton(t("End", "结束"), "campaign-end", { id }, "danger"),
  ];
}
