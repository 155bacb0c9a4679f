// What an operator can do about one win. This chooses the buttons to offer, and the award service decides.

import { can, Failure, rpc } from "../api.js";
import { confirmAndReport } from "../confirm.js";
import { fill, h } from "../dom.js";
import { isSome, money, parseAmount, stateOf, unitName } from "../format.js";
import { t } from "../language.js";
import { button, checkbox, facts, field, notice, select } from "../ui.js";
import { kindOf, prizeName } from "./prizes.js";

export function remedyButtons(win) {
  const [state, kind] = [stateOf(win.state), kindOf(win)];
  const isStuck = ["failed", "expired"].includes(state);
  const isOwed = isStuck || ["unclaimed", "claimed"].includes(state) || (state === "pending" && kind === "code");
  const wasSent = state === "delivered" && ["physical", "webhook"].includes(kind);
  const mayChange = can("award.CompensateWin"); // RetryDelivery would not tell, as the fulfilment role has a part of it
  return [
    mayChange && isStuck && !win.restocked && button(t("Retry", "重试发放"), () => retry(win, false)),
    mayChange && wasSent && button(t("Send again", "重新发放"), () => retry(win, true)),
    mayChange && isOwed && !win.restocked && button(t("Compensate", "补偿"), () => compensate(win)),
    can("award.VoidWin") && state !== "voided" && button(t("Void", "作废"), () => voidWin(win), "danger"),
  ];
}

const which = (win) =>
  facts([
    [t("User", "用户"), win.user_id],
    [t("Prize", "奖品"), prizeName(win)],
  ]);
const idsOf = (win) => ({ userId: win.user_id, drawId: win.draw_id });

function retry(win, resend) {
  const again = t(
    "The system that delivers it is called again, with the same id.",
    "将使用相同的 ID 再次调用发放系统。",
  );
  const parcel = resend
    ? t("The parcel counts as lost, and a second one is to be shipped.", "原包裹视为丢失，奖品将重新发货。")
    : t("They get a new deadline to give their address.", "用户将获得新的期限来填写地址。");
  return confirmAndReport({
    title: resend ? t("Send this prize again?", "重新发放此奖品？") : t("Retry this prize?", "重试发放此奖品？"),
    body: [which(win), h("p", kindOf(win) === "physical" ? parcel : again)],
    verb: resend ? t("Send again", "重新发放") : t("Retry", "重试发放"),
    async act({ reason, requestId }) {
      await rpc("award.RetryDelivery", { ...idsOf(win), resend, reason, requestId });
      return t("Its delivery has started again.", "已重新开始发放。");
    },
  });
}

async function compensate(win) {
  const amount = h("input", { name: "amount", required: true, inputMode: "decimal", autocomplete: "off" });
  const unit = select({ name: "unit" }, await unitsFor(win));
  const effect = notice("warn");
  function preview() {
    const parsed = parseAmount(amount.value, unit.value);
    const paid = parsed ? money(parsed, unit.value) : t("credit", "相应金额");
    fill(effect, t(`This pays ${paid}, and the prize is never delivered.`, `将支付 ${paid}，原奖品不再发放。`));
  }
  preview();
  const notDelivered = checkbox(
    t("If it was ever sent, I have confirmed that it did not arrive", "如曾发出，我已确认奖品没有送达"),
    h("input", { type: "checkbox", name: "notDelivered" }),
  );
  const inputs = h(".pair", { oninput: preview }, field(t("Amount", "金额"), amount), field(t("Unit", "单位"), unit));
  return confirmAndReport({
    title: t("Pay credit in place of this prize?", "以余额补偿此奖品？"),
    body: [which(win), inputs, effect, kindOf(win) !== "code" && notDelivered],
    verb: t("Compensate", "补偿"),
    async act({ reason, requestId, values }) {
      const paid = { amount: readAmount(values), unit: values.unit };
      const confirmNotDelivered = Boolean(values.notDelivered);
      await rpc("award.CompensateWin", { ...idsOf(win), ...paid, confirmNotDelivered, reason, requestId });
      return t(`Paid ${money(paid.amount, paid.unit)}.`, `已补偿 ${money(paid.amount, paid.unit)}。`);
    },
  });
}

function readAmount({ amount, unit }) {
  const parsed = parseAmount(amount, unit);
  if (parsed) return parsed;
  const example = unit === "CNY" ? "45.00" : "100";
  throw new Failure("INVALID_ARGUMENT", t(`Write the amount like ${example}.`, `请按 ${example} 的格式填写金额。`));
}

// No RPC lists the units that the suite's settings declare, so it also offers those that this user has met.
async function unitsFor(win) {
  const [{ units = [] }, { balances = [] }] = await Promise.all([
    rpc("credit.ListUnits", { pageSize: 1000 }),
    rpc("credit.ListBalances", { userId: win.user_id, pageSize: 1000 }),
  ]);
  const ids = ["points", "CNY", win.cost_unit, ...units.map((each) => each.id), ...balances.map((each) => each.unit)];
  const name = (id) => (id === "CNY" ? t("CNY, in yuan", "人民币（元）") : unitName(id));
  return Object.fromEntries(ids.filter(Boolean).map((id) => [id, name(id)]));
}

function voidWin(win) {
  const restock = win.draw_id.startsWith("redeem-")
    ? t("Return it to stock, and give them its price back", "退回库存，并退还用户支付的价款")
    : t("Return it to stock, so that it can be won again", "退回库存，可再次被抽中");
  return confirmAndReport({
    title: t("Void this prize?", "作废此奖品？"),
    body: [
      which(win),
      notice("warn", voidingEffect(win), " ", t("This can't be undone.", "此操作不可撤销。")),
      checkbox(restock, h("input", { type: "checkbox", name: "restock" })),
    ],
    verb: t("Void", "作废"),
    isDangerous: true,
    async act({ reason, requestId, values }) {
      await requireUnchanged(win);
      await rpc("award.VoidWin", { ...idsOf(win), restock: Boolean(values.restock), reason, requestId });
      return t("The prize is voided.", "奖品已作废。");
    },
  });
}

// The dialog's warning was about the state that the page showed. A voided win may be this dialog's own retry.
async function requireUnchanged(shown) {
  const { win } = await rpc("award.GetWin", idsOf(shown));
  if ([stateOf(shown.state), "voided"].includes(stateOf(win.state))) return;
  const stale = t(
    "This prize has changed. Reload the page, and look again.",
    "此奖品的状态已变化，请刷新页面后再确认。",
  );
  throw new Failure("INVALID_ARGUMENT", stale);
}

function voidingEffect(win) {
  const [state, amount] = [stateOf(win.state), money(win.amount, win.unit)];
  if (isSome(win.amount))
    return t(`This takes back ${amount}, as far as their balance allows.`, `将在余额范围内扣回 ${amount}。`);
  if (state === "claimed")
    return t("It may be on a shipping sheet, so tell the warehouse.", "它可能已在发货单上，请通知仓库。");
  if (state !== "delivered") return t("It will not be delivered.", "奖品将不再发放。");
  const effects = {
    code: t("They have seen its code, so cancel that with its issuer.", "用户已看到兑换码，请联系发码方作废。"),
    physical: t("The parcel has been sent, and this does not bring it back.", "包裹已发出，作废不会追回包裹。"),
  };
  return (
    effects[kindOf(win)] ??
    t("It has been delivered, so undo it in the other system too.", "奖品已发放，请同时在发放系统中撤销。")
  );
}
