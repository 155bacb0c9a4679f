// Freezing and unfreezing a user, and the list of those who are frozen.

import { can, rpc } from "../api.js";
import { confirmAndReport } from "../confirm.js";
import { h } from "../dom.js";
import { t } from "../language.js";
import { badge, button, card, column, filters, heading, listTable, textField } from "../ui.js";
import { time, userLink } from "./parts.js";

export const frozenView = {
  name: "frozen",
  title: () => t("Frozen users", "冻结名单"),
  needs: "credit.ListFrozenUsers",
  render({ user = "" }) {
    const spreading = () => badge(t("A service has yet to hear of it", "尚未同步到所有服务"), "warn");
    const columns = [
      column(t("User", "用户"), (each) => userLink(each.userId)),
      column(t("Since", "冻结时间"), (each) => [time(each.freezeTime), !each.settled && h("", spreading())]),
      column(t("By", "操作人"), (each) => each.actor),
      column(t("Reason", "原因"), (each) => each.reason),
      can("credit.UnfreezeUsers") && column("", (each) => unfreezeButton(each.userId), true),
    ];
    const none = user
      ? t(`${user} is not frozen.`, `${user} 未被冻结。`)
      : t("Nobody is frozen.", "没有被冻结的用户。");
    const list = listTable("credit.ListFrozenUsers", { userId: user }, "users", columns, none);
    const search = filters(textField(t("User ID", "用户 ID"), "user", { autocapitalize: "none" }));
    return [heading(frozenView.title(), freezeButton()), card("", search), card("", list)];
  },
};

// With no user, it asks for one.
export function freezeButton(userId = "") {
  const effect = t(
    "Their new grabs, draws and spends will be refused, and their undelivered prizes will be held.",
    "冻结后，该用户不能再抢红包、抽奖或消费，尚未发放的奖品将被暂扣。",
  );
  const who = () => textField(t("User ID", "用户 ID"), "user", { required: true, autocapitalize: "none" });
  const ask = () =>
    confirmAndReport({
      title: userId ? t(`Freeze ${userId}?`, `冻结 ${userId}？`) : t("Freeze a user", "冻结用户"),
      body: [h("p", effect), !userId && who()],
      verb: t("Freeze", "冻结"),
      isDangerous: true,
      async act({ reason, requestId, values }) {
        const id = userId || values.user.trim();
        const { changedCount } = await rpc("credit.FreezeUsers", { userIds: [id], reason, requestId });
        return changedCount
          ? t(`${id} is frozen.`, `已冻结 ${id}。`)
          : t(`${id} was already frozen.`, `${id} 此前已被冻结。`);
      },
    });
  const text = userId ? t("Freeze", "冻结") : t("Freeze a user", "冻结用户");
  return can("credit.FreezeUsers") && button(text, ask, "danger");
}

export function unfreezeButton(userId) {
  const effect = t(
    "They can play and spend again, and their held prizes will be delivered.",
    "解冻后，该用户可以继续参与和消费，暂扣的奖品将恢复发放。",
  );
  const ask = () =>
    confirmAndReport({
      title: t(`Unfreeze ${userId}?`, `解冻 ${userId}？`),
      body: h("p", effect),
      verb: t("Unfreeze", "解冻"),
      async act({ reason, requestId }) {
        await rpc("credit.UnfreezeUsers", { userIds: [userId], reason, requestId });
        return t(`${userId} is no longer frozen.`, `已解冻 ${userId}。`);
      },
    });
  return can("credit.UnfreezeUsers") && button(t("Unfreeze", "解冻"), ask);
}
