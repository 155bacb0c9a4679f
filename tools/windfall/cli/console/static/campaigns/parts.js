// The small parts that these views share.

import { h } from "../dom.js";
import { allMoney, moment } from "../format.js";
import { t } from "../language.js";
import { href } from "../router.js";
import { link, notice } from "../ui.js";

export const named = (title, id) => [h("span.name", title || id), title && h("small", id)];
export const prices = (parts = []) => allMoney(parts) || t("Free", "免费");
export const bullets = (tone, title, lines) =>
  lines.length > 0 &&
  notice(
    tone,
    h("strong", title),
    h(
      "ul",
      lines.map((line) => h("li", inYuan(line))),
    ),
  );
// Each is [label, value], and is left out if it has no value.
export const terms = (...pairs) =>
  h(
    "dl.terms",
    pairs.filter(([, value]) => value).map(([label, value]) => h("", h("dt", label), h("dd", value))),
  );

// The command line writes 45.00 CNY, and may add the fen.
export const inYuan = (text) => text.replace(/(\d[\d,]*\.\d+) CNY(?: \(\d+ fen\))?/g, "¥$1");

export const trail = (campaign) =>
  h(
    "nav.trail",
    { ariaLabel: t("Where you are", "当前位置") },
    link(t("Campaigns", "营销活动"), "campaigns"),
    campaign && link(campaign, "campaign", { id: campaign }),
  );

export function dates({ beginTime, endTime }) {
  const from = beginTime && h("span.when", t(`From ${moment(beginTime)}`, `${moment(beginTime)} 起`));
  const until = endTime && h("span.when", t(`Until ${moment(endTime)}`, `${moment(endTime)} 止`));
  return h("span.dates", from || until ? [from, until] : t("No dates", "不限时间"));
}

// The board and the public pages are the query service's, which a gateway that runs alone doesn't serve.
let hasPages;
export function pageLink(text, page, parameters) {
  const made = h("a.button", { href: `../${href(page, { ...parameters, lang: t("en", "zh") })}`, hidden: true }, text);
  hasPages ??= fetch("../board", { method: "HEAD" }).then(
    (reply) => reply.ok,
    () => (hasPages = undefined),
  );
  hasPages.then((isServed) => (made.hidden = !isServed));
  return made;
}
