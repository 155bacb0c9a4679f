// The frame around every view: signing in, the menu, and the language.
//
// A view is {name, title(), needs, render(parameters)}. `needs` is the RPC without which it is of no use. One
// with `under` is not in the menu, and marks that view's entry instead. The menu has a line above one that
// `startsGroup`.

import { ask, can, hasToken, session, setToken } from "./api.js";
import { VIEWS as campaignViews } from "./campaigns/index.js";
import { fill, h } from "./dom.js";
import { failureNotice } from "./failures.js";
import { switchLanguage, t } from "./language.js";
import { go, here, href } from "./router.js";
import { signInForm } from "./sign-in.js";
import { VIEWS as staffViews } from "./staff/index.js";
import { button, card, empty, heading } from "./ui.js";

const VIEWS = [...campaignViews, ...staffViews];
const toasts = h("", { id: "toasts", role: "status" });
let isSignedIn = false;

async function start() {
  isSignedIn = false;
  document.documentElement.lang = t("en", "zh-CN");
  document.title = "Windfall";
  fill(document.body, h("main.alone", h("p.loading", { role: "status" }, t("Loading…", "加载中…"))), fill(toasts));
  try {
    Object.assign(session, await ask("session"));
  } catch (error) {
    const needsToken = ["UNAUTHENTICATED", "PERMISSION_DENIED"].includes(error.reason);
    const problem = failureNotice(error, !needsToken && button(t("Try again", "重试"), start));
    const wasRefused = hasToken() || error.reason === "PERMISSION_DENIED";
    const form = needsToken && signInForm(wasRefused && problem, start, languageButton(start));
    if (needsToken) setToken("");
    fill(document.body, h("main.alone", form || problem), toasts);
    document.querySelector("input, button").focus();
    return;
  }
  isSignedIn = true;
  show();
}

function show() {
  if (!isSignedIn) return;
  const { view: name, parameters } = here();
  const menu = VIEWS.filter((each) => !each.under && can(each.needs));
  if (!name && menu.length) return go(href(menu[0].name, parameters), { replace: true });
  const view = VIEWS.find((each) => each.name === name);
  const main = h("main", { id: "main" }, view && can(view.needs) ? render(view, parameters) : notOffered(view));
  const entry = (each) =>
    h(
      "a",
      {
        href: each.name,
        className: each.startsGroup ? "first" : null,
        ariaCurrent: each.name === (view?.under ?? name) ? "page" : null,
      },
      each.title(),
    );
  const skip = h(
    "button.skip",
    { onclick: () => main.querySelector("h1")?.focus() },
    t("Skip to the content", "跳到正文"),
  );
  const brand = h(".brand", h("img", { src: "assets/icon.svg", alt: "" }), "Windfall");
  fill(
    document.body,
    skip,
    h("aside", brand, h("nav", { ariaLabel: t("Sections", "栏目") }, menu.map(entry)), account()),
    main,
    toasts,
  );
  document.documentElement.lang = t("en", "zh-CN");
  document.title = `${main.querySelector("h1")?.textContent ?? ""} · Windfall`;
  (main.querySelector("[autofocus]") ?? main.querySelector("h1"))?.focus({ preventScroll: true });
  const current = document.querySelector("aside [aria-current]"); // on a phone, the menu scrolls sideways
  current?.parentNode.scrollTo({ left: current.offsetLeft - (innerWidth - current.offsetWidth) / 2 });
}

function render(view, parameters) {
  try {
    return view.render(parameters);
  } catch (error) {
    return [heading(view.title()), failureNotice(error)];
  }
}

function notOffered(view) {
  const why = view
    ? t("Your role may not see this page.", "你的角色无权查看此页面。")
    : t("There is no such page.", "页面不存在。");
  return [heading(view?.title() ?? t("Not found", "未找到")), card("", empty(why))];
}

function account() {
  function signOut() {
    setToken("");
    return start();
  }
  const who = hasToken()
    ? [h("strong", session.subject), h("small", session.roles.join(", "))]
    : h("small", t("This suite asks for no token.", "此环境无需令牌。"));
  return h(
    "footer",
    h(".who", who),
    languageButton(() => go(href(here().view, { ...here().parameters, lang: "" }), { replace: true })),
    hasToken() && button(t("Sign out", "退出"), signOut),
  );
}

function languageButton(showAgain) {
  return button(t("中文", "English"), () => {
    switchLanguage();
    showAgain();
  });
}

addEventListener("navigated", show);
addEventListener("signed-out", () => isSignedIn && start());
start();
