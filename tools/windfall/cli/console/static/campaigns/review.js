// The preview of a draft, with its difference and its cost, and applying exactly that.

import { ask, ifNotFound } from "../api.js";
import { confirmAction } from "../confirm.js";
import { fill, h } from "../dom.js";
import { failureNotice } from "../failures.js";
import { t } from "../language.js";
import { go, href } from "../router.js";
import { button, card, notice, toast } from "../ui.js";
import { changeList } from "./changes.js";
import { conflictCard } from "./conflict.js";
import { bullets } from "./parts.js";
import { simulationCard } from "./simulation.js";

// `draft.loaded` is the {text, revisions} that the edits began from. `withdraw` is for when they change.
export function reviewer({ store, draft, readText, showProblems, afterCatchingUp }) {
  const [conflict, previewed] = [h(".conflict"), h(".previewed")];
  const element = h("section.review", { tabIndex: -1, ariaLabel: t("Preview", "预览") }, conflict, previewed);
  let turn = 0;

  function withdraw() {
    fill(previewed);
    return ++turn;
  }

  async function preview() {
    const myTurn = withdraw();
    try {
      const sent = { text: await readText(), revisions: draft.loaded.revisions };
      await show(sent, await ask("preview_campaign", sent), myTurn);
    } catch (error) {
      reveal(previewed, failureNotice(error));
    }
  }

  async function show(sent, review, myTurn, warning) {
    const now =
      review.changes.length && (await ask("open_campaign", { campaign: review.campaign }).catch(ifNotFound(null)));
    if (myTurn !== turn) return;
    fill(conflict);
    showProblems(review.problems);
    if (review.problems.length) return;
    if (review.conflicts.length) {
      const keep = () => catchUp(now);
      return reveal(conflict, conflictCard(review, draft.loaded.text, now.text, { keep, discard: store.discard }));
    }
    const warnings = bullets("warn", t("Check these first", "请先确认"), review.warnings);
    if (!review.changes.length) {
      return reveal(
        previewed,
        notice("plain", t("The campaign is like this already. There is nothing to apply.", "活动已是如此，无需发布。")),
        warnings,
      );
    }
    const finish = h(
      ".actions.bar",
      button(t("Apply…", "发布…"), () => apply(sent, review), "primary"),
    );
    const difference = card(t("What will change", "将要发生的变更"), changeList(review.changes));
    reveal(previewed, warning, difference, warnings, simulationCard(review, sent.text, now?.text), finish);
  }

  function reveal(holder, ...content) {
    fill(holder, content);
    element.focus({ preventScroll: true });
    element.scrollIntoView();
  }

  function catchUp({ text, revisions }) {
    draft.loaded = { text, revisions };
    store.save(draft);
    return (afterCatchingUp ?? preview)();
  }

  async function apply(sent, { campaign, changes, fingerprints }) {
    const result = await confirmAction({
      title: t(`Apply these changes to ${campaign}?`, `发布对 ${campaign} 的变更？`),
      body: [changeList(changes), h("p", t("They take effect for users at once.", "变更将立即对用户生效。"))],
      verb: t("Apply", "发布"),
      reason: "optional",
      act: ({ reason }) => ask("apply_campaign", { ...sent, fingerprints, reason }),
    });
    if (result?.is_applied) {
      store.forget();
      go(href("campaign", { id: campaign }));
      toast(t(`The changes to ${campaign} are applied.`, `${campaign} 的变更已发布。`));
    } else if (result) {
      const moved = t(
        "The difference has changed since the preview, so it was not applied. This is the new one.",
        "预览之后差异发生了变化，因此没有发布。以下是最新的差异。",
      );
      await show(sent, result, withdraw(), notice("warn", moved));
    }
  }

  return { element, preview, withdraw };
}
