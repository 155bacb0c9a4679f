// A failure in the reader's language. The service's own words, which are English, follow as the detail.

import { Failure } from "./api.js";
import { h } from "./dom.js";
import { withoutFlags } from "./flags.js";
import { t } from "./language.js";

function headline(reason) {
  const noAnswer = t("The service did not answer.", "服务没有响应。");
  const headlines = {
    UNAVAILABLE: noAnswer,
    DEADLINE_EXCEEDED: noAnswer,
    OVERLOADED: t("The service is too busy. Nothing was changed.", "服务繁忙，未做任何更改。"),
    INTERNAL: t("The service had a fault.", "服务出错了。"),
    NOT_FOUND: t("It was not found.", "没有找到。"),
    INVALID_ARGUMENT: t("Something that you entered can't be used.", "输入的内容有误。"),
    PERMISSION_DENIED: t("Your role may not do this.", "你的角色没有这项权限。"),
    UNAUTHENTICATED: t("The token is not valid, or has expired.", "令牌无效或已过期。"),
    WRONG_WIN_STATE: t("The prize's state does not allow this.", "奖品当前的状态不允许此操作。"),
    DELIVERY_UNCERTAIN: t("The prize may have arrived. Confirm that it has not.", "奖品可能已经送达，请先确认未送达。"),
    REPLAY_FAILED: t("The event has failed again.", "事件再次处理失败。"),
    ETAG_MISMATCH: t("Someone else has changed this meanwhile.", "其他人刚刚修改过它。"),
  };
  return headlines[reason] ?? t("It was refused.", "操作被拒绝。");
}

// `more` follows it, such as a button to try again.
export function failureNotice(error, ...more) {
  if (!(error instanceof Failure)) reportError(error); // a fault of the page itself
  const detail = error.mayHaveHappened ? "" : withoutFlags(error.message);
  return h(
    ".notice.bad",
    { role: "alert" },
    h("strong", headline(error.reason ?? "INTERNAL")),
    detail && h("p.detail", detail),
    ...more,
  );
}
