// Editing a campaign's file: its own, a new one, or a copy's.

import { ask, can } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../language.js";
import { button, card, field, filters, goButton, heading, loading, notice, select } from "../ui.js";
import { draftStore } from "./drafts.js";
import { textEditor } from "./editor.js";
import { bullets, trail } from "./parts.js";
import { reviewer } from "./review.js";

const NOTHING_LOADED = { text: "", revisions: {} };
const FIRST_FILE = `campaign: my-campaign

budgets:
  - {total: 100000}

awards:
  - {id: my-lamp, title: Lamp, physical: {}, cost: 6900, unit: CNY}
  - {id: my-points, title: Points, credit: {min: 1, max: 20}}

strategies:
  - id: my-odds
    fallback: my-points
    prizes:
      - {award: my-lamp, rate: 1%, stock: 100}
      - {award: my-points, rate: rest}

activities:
  - {id: my-wheel, title: Wheel, strategy: my-odds, free_per_day: 1, state: draft}
`;

export function showFile({ id = "" }) {
  const canChange = can("activity.PutActivity");
  const form = canChange && goButton(t("Use the form", "使用表单"), "campaign-form", { id });
  async function load() {
    const { text, revisions, problems } = await ask("open_campaign", { campaign: id });
    const hint = t(
      "What you leave out of the file stays as it is. So do pauses, codes, entrants and the users on a blacklist.",
      "从文件中删去的定义保持不变。暂停状态、兑换码、参与名单和黑名单用户也不受影响。",
    );
    if (!canChange) return textEditor(text, { readOnly: true }).element;
    return [inexact(problems), editing(`file ${id}`, text, { text, revisions }, hint)];
  }
  return [trail(id), heading(t("Campaign file", "配置文件"), form), loading(load)];
}

export function showNewFile() {
  const hint = t("Change this example, or paste a file in its place.", "修改下面的示例，或粘贴你的配置文件。");
  return [trail(), heading(t("New campaign", "新建活动")), editing("new", FIRST_FILE, NOTHING_LOADED, hint)];
}

export function showCopy({ id = "", rename, by, span }) {
  const spans = {
    days: t("days", "天"),
    weeks: t("weeks", "周"),
    months: t("months", "个月"),
    years: t("years", "年"),
  };
  const fields = [
    field(t("New id", "新活动 ID"), h("input", { name: "rename", required: true, autocomplete: "off" })),
    field(t("Move its dates by", "日期顺延"), h("input", { name: "by", type: "number", placeholder: "0" })),
    field(t("Unit of time", "时间单位"), select({ name: "span" }, spans)),
  ];
  async function load() {
    const shift = by ? `${by} ${span}` : "";
    const { text, notes, problems } = await ask("copy_campaign", { campaign: id, rename, shift });
    const hint = t("Nothing is created until you apply it.", "发布之前不会创建任何内容。");
    const editor = editing(JSON.stringify(["copy", id, rename, shift]), text, NOTHING_LOADED, hint);
    return [inexact(problems), bullets("warn", t("Before you apply it", "发布前请注意"), notes), editor];
  }
  const choices = card("", filters(fields, t("Write the copy's file", "生成副本配置"), { id }));
  return [trail(id), heading(t("Copy the campaign", "复制活动")), choices, rename && loading(load)];
}

const inexact = (problems) =>
  bullets("bad", t("The file is not exactly the campaign", "文件与活动不完全一致"), problems);

function editing(name, text, loaded, hint) {
  const store = draftStore(name);
  const draft = store.saved ?? { text, loaded };
  const problemList = h(".problems");

  function onchange(typed) {
    draft.text = typed;
    if (typed === text) store.forget();
    else store.save(draft);
    review.withdraw();
  }

  function showProblems(problems) {
    const place = ({ line }) => line > 0 && button(t(`Line ${line}`, `第 ${line} 行`), () => editor.goTo(line));
    const items = problems.map((each) =>
      h("li", place(each), h("span", each.field && h("code", `${each.field}: `), each.cause)),
    );
    const title = h(
      "strong",
      { role: "alert" },
      t("The file can't be applied. Nothing was changed.", "文件有误，未做任何更改。"),
    );
    fill(problemList, items.length > 0 && notice("bad", title, h("ul", items)));
    editor.mark(problems);
    if (problems[0]?.line) editor.goTo(problems[0].line);
    if (items.length) problemList.scrollIntoView({ block: "nearest" });
  }

  const editor = textEditor(draft.text, { onchange });
  const review = reviewer({ store, draft, readText: () => draft.text, showProblems });
  const bar = h(".actions.bar", h("small", hint), button(t("Preview", "预览"), review.preview, "primary"));
  return [store.reminder, editor.element, problemList, bar, review.element];
}
