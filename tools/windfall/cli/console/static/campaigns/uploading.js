// Uploading a list: choose a file, see a dry run, and then send the same bytes for real.

import { ask } from "../api.js";
import { confirmAndReport } from "../confirm.js";
import { fill, h } from "../dom.js";
import { failureNotice } from "../failures.js";
import { count } from "../format.js";
import { t } from "../language.js";
import { leftOut, sheetChooser } from "../sheets.js";
import { button } from "../ui.js";
import { bullets, terms } from "./parts.js";

// `readRequest()` gives the endpoint's other fields, from `controls`. `explain(done, request, file)` gives
// {facts, changes, verb, effect}: the pairs to show, how many would change, and what the question says.
export function listUploader({ endpoint, controls, readRequest, explain }) {
  const [chooser, result] = [sheetChooser(), h(".checked", { role: "status" })];
  let turn = 0;

  function withdraw() {
    fill(result);
    return ++turn;
  }

  async function dryRun() {
    const request = { ...readRequest(), file: await chooser.read() };
    const { file, done } = await ask(endpoint, { ...request, dry_run: true });
    const plan = explain(done, request, file);
    const facts = () =>
      terms(
        [t("In the file", "文件中共有"), count(file.count)],
        [t("First and last", "首尾"), `${file.first} … ${file.last}`],
        ...plan.facts,
      );
    const finish = plan.changes
      ? [
          h("small", t("Nothing has been changed yet.", "尚未做任何更改。")),
          button(`${plan.verb}…`, () => send(request, plan, facts), "primary"),
        ]
      : h("small", t("This file would change nothing.", "此文件不会带来任何变更。"));
    return [facts(), bullets("plain", t("Left out", "已跳过"), leftOut(file)), h(".actions.bar", finish)];
  }

  async function check() {
    const myTurn = withdraw();
    const shown = await dryRun().catch((error) => {
      if (error.reason === "INVALID_ARGUMENT") chooser.element.querySelector("details").open = true;
      return failureNotice(error);
    });
    if (myTurn === turn) fill(result, shown);
  }

  function send(request, { verb, effect }, facts) {
    return confirmAndReport({
      title: verb + t("?", "？"),
      body: [facts(), h("p", effect)],
      verb,
      reason: "optional",
      async act({ reason }) {
        await ask(endpoint, { ...request, dry_run: false, reason });
        return t(`${request.file.name} has been applied.`, `${request.file.name} 已处理完成。`);
      },
    });
  }

  const actions = h(".actions", button(t("Check the file", "检查文件"), check));
  return h(".uploader", h("fieldset", { oninput: withdraw }, chooser.element, controls), actions, result);
}
