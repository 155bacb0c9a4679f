// What an operator does to a lottery. Each of these calls can be repeated, and acts once.

import { rpc } from "../api.js";
import { confirmAndReport } from "../confirm.js";
import { h } from "../dom.js";
import { count, some } from "../format.js";
import { t } from "../language.js";
import { button, checkbox, field } from "../ui.js";
import { terms } from "./parts.js";
import { listUploader } from "./uploading.js";

const TIMEOUT_MS = 600_000; // each of them may read every entrant
const nameOf = ({ id, title }) => title || id;

// `question()` gives those of confirmAction's options that say what will happen, and may add `request(values)`.
function asking(text, kind, method, lottery, question, describe) {
  return button(
    text,
    () => {
      const { request = () => ({}), ...options } = question();
      const act = ({ reason, values }) =>
        rpc(method, { lotteryId: lottery.id, reason, ...request(values) }, TIMEOUT_MS).then(describe);
      return confirmAndReport({ isDangerous: kind === "danger", ...options, act });
    },
    kind,
  );
}

export function closeButton({ lottery }) {
  const verb = t("Close entries", "截止报名");
  const question = () => ({
    title: t(`Close the entries of ${nameOf(lottery)}?`, `截止 ${nameOf(lottery)} 的报名？`),
    body: h(
      "p",
      t(
        "The digest of its entrants is published, and it can't be reopened.",
        "名单摘要将被公示，之后不能重新开放报名。",
      ),
    ),
    verb,
    reason: "optional",
  });
  return asking(verb, "", "activity.CloseLottery", lottery, question, () => t("Entries are closed.", "报名已截止。"));
}

// With no tier, it draws all that are left.
export function drawButton({ lottery, status }, tier) {
  const tiers = tier ? [tier] : status.tiers.filter((each) => !each.drawn);
  const what = tier ? nameOf(tier) : t("every tier that is left", "全部剩余奖项");
  const titles = new Map(lottery.tiers.map((each) => [each.id, nameOf(each)]));
  const needsValue = status.publicValueSource && !status.publicValue;
  const question = () => ({
    title: t(`Draw ${what}?`, `抽取${what}？`),
    body: [
      terms(
        ...tiers.map((each) => [titles.get(each.id), `${each.awardTitle || each.awardId} × ${count(each.winners)}`]),
      ),
      h(
        "p",
        t(
          "Nobody can enter afterwards. The winners get their prizes at once, and it can't be undone.",
          "开奖后不能再报名。奖品立即发放，且不能撤销。",
        ),
      ),
      needsValue &&
        field(
          t("Public value", "公开值"),
          h("input", { name: "value", required: true, maxLength: 256, autocomplete: "off" }),
          status.publicValueSource,
        ),
    ],
    verb: t("Draw", "开奖"),
    reason: "optional",
    request: ({ value }) => ({ tierIds: tiers.map(({ id }) => id), publicValue: value?.trim() }),
  });
  const text = tier ? t("Draw", "开奖") : t("Draw all", "全部开奖");
  return asking(text, tier ? "" : "primary", "activity.DrawLottery", lottery, question, () =>
    t("The winners are drawn.", "已开奖。"),
  );
}

export function replaceButton(lottery, { userId }, tier) {
  const verb = t("Replace", "递补");
  const question = () => ({
    title: t(`Replace ${userId}?`, `取消 ${userId} 的资格并递补？`),
    body: h(
      "p",
      t(
        `Their win of ${nameOf(tier)} is voided, and the prize goes to the next entrant who has not won. It can't be undone.`,
        `其获得的${nameOf(tier)}将作废，奖品由下一位未中奖的参与者获得。此操作不能撤销。`,
      ),
    ),
    verb,
    isDangerous: true,
    request: () => ({ userId }),
  });
  const describe = ({ replacement: next }) =>
    next
      ? t(`${next.userId} wins in place of ${userId}.`, `${next.userId} 递补 ${userId} 中奖。`)
      : t("No entrant is left to win it.", "已没有可递补的参与者。");
  return asking(verb, "", "activity.ReplaceWinner", lottery, question, describe);
}

export function cancelButton({ lottery }) {
  const verb = t("Cancel the lottery", "取消开奖");
  const question = () => ({
    title: t(`Cancel ${nameOf(lottery)}?`, `取消 ${nameOf(lottery)}？`),
    body: h(
      "p",
      t(
        "It will never be drawn, and all that was paid for tickets is refunded. It can't be undone.",
        "将不再开奖，奖券费用全部退还。此操作不能撤销。",
      ),
    ),
    verb,
  });
  return asking(verb, "danger", "activity.CancelLottery", lottery, question, () =>
    t("The lottery is cancelled.", "已取消开奖。"),
  );
}

export function entrantUploader(lottery) {
  const [tickets, remove] = [h("input", { autocomplete: "off" }), h("input", { type: "checkbox" })];
  const ticketsHint = t(
    "Its heading or its letter. Without one, each user gets one ticket.",
    "列标题或列字母。留空则每人一张。",
  );
  return listUploader({
    endpoint: "upload_entrants",
    controls: [
      field(t("Column of tickets", "奖券数所在列"), tickets, ticketsHint),
      checkbox(t("Take back the tickets that imports gave these users", "收回此前导入给这些用户的奖券"), remove),
    ],
    readRequest: () => ({ lottery_id: lottery.id, tickets_column: tickets.value.trim(), remove: remove.checked }),
    explain: (done, request) => ({
      changes: done.changed_count,
      verb: request.remove ? t("Take the tickets back", "收回奖券") : t("Import the entrants", "导入名单"),
      effect: t(
        "After the first entrant, the lottery's tiers and prices can't be changed.",
        "有人参与之后，奖项和价格不能再修改。",
      ),
      facts: [
        [t("Users whose tickets change", "奖券将变更的用户"), count(done.changed_count)],
        [t("Already as the file says", "已与文件一致"), done.unchanged_count && count(done.unchanged_count)],
        [t("Frozen, and given nothing", "已冻结，不发奖券"), some(done.frozen_user_ids)],
      ],
    }),
  });
}
