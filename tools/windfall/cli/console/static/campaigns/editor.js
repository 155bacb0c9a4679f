// A text area with line numbers, which shows problems at their lines.

import { fill, h } from "../dom.js";
import { t } from "../language.js";

export function textEditor(text, { readOnly, onchange }) {
  const plain = { spellcheck: false, autocapitalize: "off", wrap: "off" };
  const area = h("textarea", { ...plain, value: text, readOnly, ariaLabel: t("Campaign file", "配置文件") });
  // The hidden copy gives the text area its size, so that the numbers and the marks scroll with the text.
  const [numbers, copy, marks] = ["pre.numbers", "pre.copy", ".marks"].map((each) => h(each, { ariaHidden: "true" }));
  const element = h(".editor", numbers, h(".sheet", copy, marks, area));
  let lines = [];

  function measure() {
    const before = lines.length;
    lines = area.value.split("\n");
    copy.textContent = `${area.value}\n\n`;
    area.scrollTo(0, 0);
    if (lines.length === before) return;
    numbers.textContent = lines.map((_, index) => index + 1).join("\n");
    fill(marks);
  }

  function mark(problems) {
    const marked = new Map(
      problems
        .filter(({ line }) => line)
        .reverse()
        .map(({ line, cause }) => [line, cause]),
    );
    fill(
      marks,
      [...marked].map(([line, cause]) => {
        const made = h(".mark", { "data-line": line }, h("span", lines[line - 1]), h("em", cause));
        made.style.setProperty("--line-number", line);
        return made;
      }),
    );
  }

  function goTo(line) {
    const start = lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0);
    area.setSelectionRange(start, start);
    area.focus({ preventScroll: true });
    element.scrollTo(0, (line - 4) * parseFloat(getComputedStyle(area).lineHeight));
    element.scrollIntoView({ block: "nearest" });
  }

  area.oninput = () => {
    measure();
    onchange(area.value);
  };
  measure();
  return { element, mark, goTo };
}
