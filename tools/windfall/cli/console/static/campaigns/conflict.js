// What someone else has changed since a draft was begun.

import { h } from "../dom.js";
import { t } from "../language.js";
import { button, card, notice } from "../ui.js";
import { kindName } from "./words.js";

const CONTEXT_LINES = 3;

export function conflictCard({ campaign, conflicts }, loadedText, presentText, { keep, discard }) {
  const names = conflicts.map(({ kind, id }) => `${kindName(kind)} ${id}`).join(t(", ", "、"));
  const title = loadedText
    ? t("Someone else has changed this campaign since you opened it.", "在你打开之后，其他人修改了此活动。")
    : t(`The campaign ${campaign} exists already.`, `活动 ${campaign} 已经存在。`);
  const effect = t(
    `Your edits are kept, and are not applied, because they would overwrite: ${names}.`,
    `你的修改已保留，但没有发布，因为它会覆盖：${names}。`,
  );
  const advice = t(
    "Take in what you want to keep, and go on. The next preview compares your version with theirs.",
    "请先合入需要保留的内容再继续。下一次预览将对比你的版本与对方的版本。",
  );
  return card(
    "",
    notice("warn", h("strong", { role: "alert" }, title), h("p", effect)),
    h("h3", loadedText ? t("What they changed", "对方的修改") : t("Its file", "现有配置")),
    h(".diff", { tabIndex: 0 }, nearChanges(compare(loadedText.split("\n"), presentText.split("\n")))),
    h("p.quiet", advice),
    h(
      ".actions",
      button(t("Go on with my edits", "保留我的修改并继续"), keep),
      button(t("Discard my edits", "放弃我的修改"), discard, "danger"),
    ),
  );
}

// Gives [tag, line] for each line. Both texts are exports, which keep their order, so one pass will do.
function compare(before, after) {
  const surplus = new Map(); // how many more times a line is yet to come in `before` than in `after`
  const add = (line, number) => surplus.set(line, (surplus.get(line) ?? 0) + number);
  before.forEach((line) => add(line, 1));
  after.forEach((line) => add(line, -1));
  const lines = [];
  for (let [old, next] = [0, 0]; old < before.length || next < after.length;) {
    if (before[old] === after[next]) {
      lines.push(["span", before[old++]]);
      next++;
    } else if (old < before.length && (surplus.get(before[old]) > 0 || !(surplus.get(after[next]) < 0))) {
      add(before[old], -1);
      lines.push(["del", before[old++]]);
    } else {
      add(after[next], 1);
      lines.push(["ins", after[next++]]);
    }
  }
  return lines;
}

function nearChanges(lines) {
  const around = (index) => lines.slice(Math.max(index - CONTEXT_LINES, 0), index + CONTEXT_LINES + 1);
  const isShown = lines.map((_, index) => around(index).some(([tag]) => tag !== "span"));
  return lines.map(([tag, line], index) => (isShown[index] ? h(tag, line) : isShown[index - 1] && h("span", "…")));
}
