// What to tell a player about each reason. The server's own messages are for developers.

import { t } from "./format.js";

export function explain({ reason, metadata = {}, isUnknown }) {
  if (isUnknown && !navigator.onLine) return t("You are offline.", "网络已断开。");
  if (isUnknown) return t("The server did not answer.", "服务器没有响应。");
  const seconds = Math.ceil(metadata.retry_after_ms / 1000);
  const words = {
    UNAUTHENTICATED: t("Open this page from the app again to sign in.", "请从应用重新打开本页面以登录。"),
    NOT_A_PLAYER: t("This link is not for a player's account.", "此链接不属于玩家账号。"),
    PERMISSION_DENIED: t("Your account can't do this.", "你的账号无法进行此操作。"),
    USER_FROZEN: t("Your account is frozen. Please contact support.", "账号已被冻结，请联系客服。"),
    OVERLOADED: t("It is very busy. Try again in a moment.", "当前人数较多，请稍后再试。"),
    RATE_LIMITED: t(`That was too fast. Try again in ${seconds} s.`, `操作太快，请 ${seconds} 秒后再试。`),
    DEGRADED: t("This is switched off for a while.", "此功能暂时关闭。"),
    INVALID_ARGUMENT: t(`Something is wrong with ${metadata.field}.`, `填写有误：${metadata.field}。`),
    NOT_FOUND: t("This could not be found.", "没有找到相关内容。"),
    NOT_IN_SEGMENT: t("This is for other members.", "仅限指定会员参与。"),
    INSUFFICIENT_CREDIT: t("Your balance is too low.", "余额不足。"),
    LIMIT_EXCEEDED: t("You have reached the limit.", "已达上限。"),
    QUOTA_EXHAUSTED: t("There are no spins left for now.", "抽奖次数已用完。"),
    ACTIVITY_NOT_OPEN: t("The wheel is not open now.", "抽奖暂未开放。"),
    SKU_SOLD_OUT: t("Sold out.", "已兑完。"),
    SKU_NOT_FOR_SALE: t("Not on sale now.", "暂未开放兑换。"),
    ITEM_SOLD_OUT: t("Sold out.", "已兑完。"),
    ITEM_NOT_FOR_SALE: t("Not on sale now.", "暂未开放兑换。"),
    PRICE_CHANGED: t("The price has changed. You were not charged.", "价格已变动，本次未扣款。"),
    REQUEST_CANCELLED: t("The order was cancelled, and cost you nothing.", "订单已取消，未产生费用。"),
    WRONG_DAY: t("A new day has begun. Check in again.", "已是新的一天，请重新签到。"),
    MAKE_UP_NOT_ALLOWED: t("This day can't be made up.", "这一天无法补签。"),
    WRONG_WIN_STATE: t("This prize can no longer be claimed or changed.", "该奖品已无法领取或修改。"),
  };
  return words[reason] ?? t(`Something went wrong (${reason ?? "PAGE"}).`, `出错了（${reason ?? "PAGE"}）。`);
}
