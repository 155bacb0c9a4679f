// Ending a campaign, after a dry run.

import { ask } from "../api.js";
import { confirmAction } from "../confirm.js";
import { fill, h } from "../dom.js";
import { count, money } from "../format.js";
import { t } from "../language.js";
import { go, href } from "../router.js";
import { button, card, checkbox, column, heading, loading, notice, table } from "../ui.js";
import { terms, trail } from "./parts.js";
import { kindName } from "./words.js";

export function showEnding({ id = "", refund }) {
  const onchange = () => go(href("campaign-end", { id, refund: refund ? "" : "yes" }), { replace: true });
  const box = h("input", { type: "checkbox", checked: Boolean(refund), autofocus: Boolean(refund), onchange });
  const choice = card(
    "",
    checkbox(
      t(
        "Also refund unused draws, and cancel lotteries that are not drawn",
        "同时退还未使用的抽奖次数，并取消尚未开奖的定时开奖",
      ),
      box,
    ),
  );
  const request = { campaign: id, refund_draws: Boolean(refund) };

  async function end(planned) {
    const ended = await confirmAction({
      title: t(`End ${id}?`, `结束 ${id}？`),
      body: [
        effects(planned),
        h(
          "p",
          t(
            "Rains and lotteries can't be reopened, and refunds can't be undone.",
            "红包雨和定时开奖不能重新开启，退款不能撤销。",
          ),
        ),
      ],
      verb: t("End the campaign", "结束活动"),
      isDangerous: true,
      act: ({ reason }) => ask("end_campaign", { ...request, dry_run: false, reason }),
    });
    if (!ended) return;
    choice.remove();
    const done = notice("good", h("strong", { role: "status" }, t(`${id} has ended.`, `${id} 已结束。`)));
    fill(report, done, card(t("What was done", "已执行"), effects(ended)), owed(ended));
  }

  const report = loading(async () => {
    const planned = await ask("end_campaign", { ...request, dry_run: true });
    const finish = button(t("End the campaign…", "结束活动…"), () => end(planned), "danger");
    const bar = h(".actions.bar", h("small", t("Nothing has been changed yet.", "尚未做任何更改。")), finish);
    return [card(t("What it will do", "将要执行"), effects(planned)), owed(planned), bar];
  });
  return [trail(id), heading(t("End the campaign", "结束活动")), choice, report];
}

const draws = (total) => t(`${count(total.draws)} draws`, `${count(total.draws)} 次抽奖`);

function effects(ended) {
  const closed = (kind) => [`${t("Close", "关闭")} · ${kindName(kind)}`, ended[`closed_${kind}_ids`].join(", ")];
  const refunds = ended.refunded_draws.map((each) => `${money(each.amount, each.unit)} (${draws(each)})`);
  const list = terms(
    ...["activity", "item", "lottery", "rebate"].map(closed),
    [t("Close, and return what is left · Rain", "关闭并退回余额 · 红包雨"), ended.closed_rain_ids.join(", ")],
    [t("Cancel and refund · Lottery", "取消并退款 · 定时开奖"), ended.cancelled_lottery_ids.join(", ")],
    [t("Refunded in all", "累计退款"), refunds.join(" + ")],
  );
  return list.children.length
    ? list
    : h("p.quiet", t("Nothing of this campaign is open.", "此活动已没有开放中的内容。"));
}

function owed(ended) {
  const words = {
    pending: t("Wins being delivered", "发放中的奖品"),
    failed: t("Wins whose delivery failed", "发放失败的奖品"),
    unclaimed: t("Wins not claimed", "待领取的奖品"),
    claimed: t("Wins to be shipped", "待发货的奖品"),
    "in open packets": t("In open packets", "仍在红包中"),
    "on its way to accounts": t("On its way to accounts", "正在入账"),
  };
  const rows = [
    ...ended.undelivered_wins.map((each) => [
      words[each.state],
      `${each.award_id} × ${count(each.count)}`,
      each.cost !== 0 && money(each.cost, each.unit),
    ]),
    ...ended.unpaid_credit.map((each) => [
      t("Credit", "积分与余额"),
      words[each.item] ?? each.item,
      money(each.amount, each.unit),
    ]),
    ...ended.closed_lottery_ids.map((id) => [t("A lottery's draw", "待开奖"), id]),
    ...ended.unused_draws.map((each) => [
      t("Bought and not used", "已购买未使用"),
      draws(each),
      money(each.amount, each.unit),
    ]),
  ];
  const columns = [t("Owed", "类型"), t("What", "内容"), t("Worth", "价值")].map((title, index) =>
    column(title, (row) => row[index], index === 2),
  );
  return card(t("Still owed", "仍需兑付"), table(columns, rows, t("Nothing is still owed.", "没有待兑付的内容。")));
}
