// Changing odds, stock and dates in a form. It edits the campaign's file, which is then previewed like any other.

import { ask, session } from "../api.js";
import { fill, h } from "../dom.js";
import { money, parseAmount } from "../format.js";
import { t } from "../language.js";
import { refresh } from "../router.js";
import { button, card, column, empty, goButton, heading, loading, table } from "../ui.js";
import { draftStore } from "./drafts.js";
import { bullets, named, trail } from "./parts.js";
import { reviewer } from "./review.js";
import { formSections } from "./sections.js";

export function showForm({ id = "" }) {
  const file = goButton(t("Edit the file", "编辑配置文件"), "campaign-file", { id });
  return [trail(id), heading(t("Change odds, stock and dates", "修改概率、库存与时间"), file), loading(() => load(id))];
}

async function load(campaign) {
  const { text, revisions, document: file } = await ask("open_campaign", { campaign });
  const store = draftStore(`form ${campaign}`);
  const draft = store.saved ?? { edits: {}, loaded: { text, revisions } };
  const [controls, problemList, changed] = [new Map(), h(".problems"), h("small")];
  const countEdits = () => Object.keys(draft.edits).length;
  const showCount = () => fill(changed, t(`Fields changed: ${countEdits()}`, `已修改 ${countEdits()} 项`));

  function control(row, title, spec) {
    const [key, stored] = [JSON.stringify([...row.path, spec.key]), typedForm(spec)];
    const input = inputFor(spec, draft.edits[key] ?? stored);
    const [before, problem] = [
      h("small.before", t("Was: ", "原值：") + (stored.replace("T", " ") || "—")),
      h("small.problem"),
    ];
    input.ariaLabel = `${row.title || row.id}: ${title}`;
    input.oninput = () => {
      if (input.value === stored) delete draft.edits[key];
      else draft.edits[key] = input.value;
      if (countEdits()) store.save(draft);
      else store.forget();
      markEdited();
      showCount();
      review.withdraw();
    };
    function markEdited() {
      before.hidden = !input.classList.toggle("edited", key in draft.edits);
      const isAmount = !spec.unit || parseAmount(input.value, spec.unit) !== null;
      input.setCustomValidity(isAmount ? "" : t("This is not an amount.", "金额格式不正确。"));
    }
    markEdited();
    controls.set(key, { input, problem, spec });
    return [input, before, problem];
  }

  async function readText() {
    const edits = Object.entries(draft.edits).map(([key, typed]) => {
      const unit = controls.get(key)?.spec.unit;
      return { path: JSON.parse(key), value: unit ? parseAmount(typed, unit) : typed };
    });
    return (await ask("edit_campaign", { campaign, edits })).text;
  }

  function showProblems(problems) {
    const causes = new Map(problems.map((each) => [JSON.stringify(each.path), each.cause]));
    for (const [key, { input, problem }] of controls) {
      input.ariaInvalid = causes.has(key) ? "true" : null;
      fill(problem, causes.get(key));
    }
    const lines = problems.map(({ path, cause }) => [path.join(" › "), cause].filter(Boolean).join(": "));
    fill(
      problemList,
      bullets("bad", t("This can't be applied. Nothing was changed.", "内容有误，未做任何更改。"), lines),
    );
    if (lines.length) (form.querySelector("[aria-invalid]") ?? problemList).focus();
  }

  function sectionCard({ title, hint, headings, rows }) {
    const cells = Object.entries(headings).map(([name, text]) =>
      column(text, (row) => row[name] && control(row, text, row[name])),
    );
    const about = (row) => [row.note, row.title && row.id].filter(Boolean).join(" · ");
    const first = column(t("Name", "名称"), (row) => named(row.title || row.id, about(row)));
    return card(title, hint && h("p.quiet", hint), table([first, ...cells], rows));
  }

  const sections = formSections(file, session.timezone).filter((each) => each.rows.length);
  if (!sections.length)
    return empty(t("This campaign has no odds, stock or dates.", "此活动没有概率、库存或时间可改。"));
  const review = reviewer({ store, draft, readText, showProblems, afterCatchingUp: refresh });
  const preview = button(t("Preview", "预览"), () => form.reportValidity() && review.preview(), "primary");
  const onkeydown = (event) => event.key === "Enter" && !event.isComposing && preview.click();
  const form = h(
    "form.changing",
    { onkeydown, onsubmit: (event) => event.preventDefault() },
    sections.map(sectionCard),
  );
  Object.assign(problemList, { tabIndex: -1, role: "alert" });
  showCount();
  return [store.reminder, h(".with-bar", form, problemList, h(".actions.bar", changed, preview)), review.element];
}

// A time with seconds or an offset is edited as the file's own text.
const isPlainTime = ({ isTime, value }) => isTime && (!value || /^\d{4}-\d\d-\d\d \d\d:\d\d$/.test(value));

function typedForm(spec) {
  if (spec.unit === "CNY") return money(spec.value, "CNY");
  return isPlainTime(spec) ? (spec.value ?? "").replace(" ", "T") : String(spec.value ?? "");
}

function inputFor(spec, value) {
  const type = isPlainTime(spec) ? "datetime-local" : "text";
  return h("input", { type, value, placeholder: spec.placeholder, maxLength: 100, autocomplete: "off" });
}
