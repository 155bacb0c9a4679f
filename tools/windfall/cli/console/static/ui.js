// The parts that views are made of.

import { rpc } from "./api.js";
import { fill, h } from "./dom.js";
import { failureNotice } from "./failures.js";
import { count } from "./format.js";
import { t } from "./language.js";
import { go, here, href, refresh } from "./router.js";

const PAGE_SIZE = 25;

export const heading = (title, ...actions) =>
  h("header.heading", h("h1", { tabIndex: -1 }, title), h(".actions", actions));
export const card = (title, ...content) => h("section.card", title && h("h2", title), content);
export const empty = (text) => h("p.empty", text);
export const link = (text, view, parameters) => h("a", { href: href(view, parameters) }, text);
export const goButton = (text, view, parameters, kind = "") =>
  h(`a.button${kind && `.${kind}`}`, { href: href(view, parameters) }, text);

// The tone is "good", "warn", "bad" or "plain".
export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);
export const notice = (tone, ...content) => h(`.notice.${tone}`, content);
export const field = (label, control, hint) => h("label.field", h("span", label), control, hint && h("small", hint));
export const textField = (label, name, more = {}) => field(label, h("input", { name, autocomplete: "off", ...more }));
export const checkbox = (label, control) => h("label.check", control, h("span", label));
// select({name}, {value: text})
export const select = (properties, choices) =>
  h(
    "select",
    properties,
    Object.entries(choices).map(([value, text]) => h("option", { value }, text)),
  );

// The kind is "", "primary" or "danger". It ignores clicks while its action runs, and shows how that failed.
export function button(text, action, kind = "") {
  const made = h(`button${kind && `.${kind}`}`, { type: "button" }, text);
  made.onclick = async () => {
    if (made.ariaBusy) return;
    made.ariaBusy = "true";
    try {
      await action();
    } catch (error) {
      toast(failureNotice(error));
    } finally {
      made.ariaBusy = null;
    }
  };
  return made;
}

export function toast(content) {
  const shown = h(
    ".toast",
    content,
    button(t("Close", "关闭"), () => shown.remove()),
  );
  fill(document.querySelector("#toasts"), shown);
  if (typeof content === "string") setTimeout(() => shown.remove(), 8000);
}

// Shows that it is loading, and then what `load` makes, or why it failed. `more` follows a failure.
export function loading(load, ...more) {
  const holder = h(".loaded");
  async function run() {
    fill(holder, h("p.loading", { role: "status" }, t("Loading…", "加载中…")));
    try {
      fill(holder, await load());
    } catch (error) {
      fill(holder, failureNotice(error, h(".actions", button(t("Try again", "重试"), run), more)));
    }
  }
  run();
  return holder;
}

// For what is put together from several services, when some did not answer.
export function missingNotice(names) {
  if (!names.length) return null;
  const text = t(
    `This is incomplete. These could not be read: ${names.join(", ")}.`,
    `内容不完整，以下部分暂时无法读取：${names.join("、")}。`,
  );
  return notice("warn", text, button(t("Try again", "重试"), refresh));
}

// `cell(row)` gives a cell's content.
export const column = (title, cell, isNumber = false) => ({ title, cell, isNumber });

// A column that is false is left out. On a phone, each row becomes a block.
export function table(offered, rows, whenEmpty = t("There is nothing here.", "暂无内容。")) {
  if (!rows?.length) return empty(whenEmpty);
  const columns = offered.filter(Boolean);
  const kind = (each) => (each.isNumber ? ".number" : "");
  const cells = (row) => columns.map((each) => h(`td${kind(each)}`, { "data-title": each.title }, each.cell(row)));
  const titles = columns.map((each) => h(`th${kind(each)}`, { scope: "col" }, each.title));
  return h(
    "table",
    h("thead", h("tr", titles)),
    h(
      "tbody",
      rows.map((row) => h("tr", cells(row))),
    ),
  );
}

// For rows that have all been read, such as an upload's results. Its pages have no address.
export function pagedTable(columns, rows) {
  const [holder, range] = [h(""), h("small", { role: "status" })];
  let start = 0;
  const back = button(t("Previous page", "上一页"), () => show(start - PAGE_SIZE));
  const on = button(t("Next page", "下一页"), () => show(start + PAGE_SIZE));
  function show(first) {
    const end = Math.min((start = first) + PAGE_SIZE, rows.length);
    fill(holder, table(columns, rows.slice(start, end)));
    fill(range, `${count(start + 1)}–${count(end)} / ${count(rows.length)}`);
    [back.disabled, on.disabled] = [start === 0, end === rows.length];
  }
  show(0);
  return h(".loaded", holder, rows.length > PAGE_SIZE && h(".actions.pages", range, back, on));
}

// One page of a list, whose token is in the address. `load(token)` gives [content, the next token].
export function paged(load, parameter = "page") {
  const { view, parameters } = here();
  const to = (text, token) => goButton(text, view, { ...parameters, [parameter]: token });
  const first = parameters[parameter] && to(t("First page", "第一页"), "");
  return loading(async () => {
    const [content, next] = await load(parameters[parameter] ?? "");
    const links = [first, next && to(t("Next page", "下一页"), next)];
    return [content, links.some(Boolean) && h("nav.actions.pages", { ariaLabel: t("Pages", "分页") }, links)];
  }, first);
}

// The same for a List RPC, whose answer has its rows under `key`.
export const listTable = (name, request, key, columns, whenEmpty) =>
  paged(async (pageToken) => {
    const reply = await rpc(name, { pageSize: PAGE_SIZE, ...request, pageToken });
    return [table(columns, reply[key], whenEmpty), reply.nextPageToken];
  });

// Links that choose one parameter of the address, from {value: text}. They keep only the `kept` parameters.
export function tabs(label, parameter, choices, kept = {}, chosen = here().parameters[parameter] ?? "") {
  const tab = ([value, text]) => {
    const address = href(here().view, { ...kept, [parameter]: value });
    return h("a", { href: address, ariaCurrent: value === chosen ? "true" : null }, text);
  };
  return h("nav.tabs", { ariaLabel: label }, Object.entries(choices).map(tab));
}

// [[name, content]], without those that have no content.
export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs.map(([name, content]) => content && [h("dt", name), h("dd", content)]),
  );

// A form whose named controls start from the address, and go back into it.
export function filters(fields, submit = t("Show", "查询"), kept = {}) {
  const { view, parameters } = here();
  const form = h("form.filters", fields, h("button.primary", submit));
  for (const control of form.elements) if (control.name in parameters) control.value = parameters[control.name];
  form.onsubmit = (event) => {
    event.preventDefault();
    const typed = [...new FormData(form)].map(([name, value]) => [name, value.trim()]);
    go(href(view, { ...kept, ...Object.fromEntries(typed) }));
  };
  return form;
}
