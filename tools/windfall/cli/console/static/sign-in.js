// The form that asks for a token.

import { setToken } from "./api.js";
import { fill, h } from "./dom.js";
import { t } from "./language.js";
import { field, notice } from "./ui.js";

const MAX_TOKEN_LENGTH = 7000;

export function signInForm(refusal, signedIn, ...more) {
  const [token, status] = [
    h("input", { type: "password", required: true, autocomplete: "off", autofocus: true }),
    h("", refusal),
  ];
  const hint = t(
    "It needs the admin, support or fulfilment role, and is kept until this tab closes.",
    "需要 admin、support 或 fulfilment 角色。关闭此标签页后即失效。",
  );
  function onsubmit(event) {
    event.preventDefault();
    const pasted = token.value.trim().replace(/^bearer\s+/i, "");
    if (pasted.length > MAX_TOKEN_LENGTH || !/^[\w.=-]+$/.test(pasted)) {
      fill(
        status,
        notice(
          "bad",
          t(
            "That is not a token. Paste what “windfall token” prints.",
            "这不是令牌。请粘贴“windfall token”输出的内容。",
          ),
        ),
      );
      return;
    }
    setToken(pasted);
    signedIn();
  }
  const actions = h(".actions", more, h("button.primary", t("Sign in", "登录")));
  return h(
    "form.card.sign-in",
    { onsubmit },
    h("h1", t("Windfall console", "Windfall 控制台")),
    field(t("Token", "令牌"), token, hint),
    status,
    actions,
  );
}
