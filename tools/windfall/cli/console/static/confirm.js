// Asking before anything that moves money or can't be undone.

import { newId } from "./api.js";
import { fill, h } from "./dom.js";
import { failureNotice } from "./failures.js";
import { t } from "./language.js";
import { refresh } from "./router.js";
import { field, toast } from "./ui.js";

// Shows what will happen, and runs `act({reason, requestId, values})` if the reader agrees. `values` are those
// of the named controls in `body`. It gives what `act` gave, or null if they left. A retry has the same request
// id and, once an outcome is unknown, the same values, so the action happens once. An action that `setsState`
// has no request id, so its retry could undo what a colleague has done since.
export function confirmAction({ title, body, verb, act, reason = "required", isDangerous = false, setsState = false }) {
  let [requestId, result, sent] = [newId(), null, null];
  let [isBusy, isInDoubt, hasLeft] = [false, false, false];
  const why = h("input", {
    name: "reason",
    required: reason === "required",
    pattern: ".*\\S.*",
    maxLength: 256,
    autocomplete: "off",
  });
  const hint = t("It goes in the operators' log.", "将记入操作日志。");
  const controls = h("fieldset", body, field(t("Reason", "原因"), why, hint));
  const [status, agree] = [h(""), h(`button.${isDangerous ? "danger" : "primary"}`, verb)];
  const cancel = h("button", { type: "button", onclick: () => isBusy || dialog.close() }, t("Cancel", "取消"));
  const form = h("form", h("h2", title), controls, status, h(".actions", cancel, agree));
  const dialog = h("dialog", { ariaLabel: title }, form);

  // The second click of a double click may have been meant for the button that opened this.
  agree.addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
  dialog.addEventListener("cancel", (event) => isBusy && event.preventDefault());
  form.addEventListener("input", () => fill(status)); // a refusal was of the values before
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (isBusy) return;
    if (!isInDoubt) sent = Object.fromEntries(new FormData(form));
    [isBusy, agree.ariaBusy] = [true, "true"];
    try {
      result = (await act({ reason: sent.reason.trim(), requestId, values: sent })) ?? true;
      dialog.close();
    } catch (error) {
      controls.disabled = isInDoubt ||= Boolean(error.mayHaveHappened);
      if (!isInDoubt) requestId = newId(); // a refusal can be final for its id
      const doubt = setsState
        ? t(
            "It may have taken effect. Trying again sets it once more, over any change made since.",
            "操作可能已经生效。重试会再次设置，并覆盖此后他人所做的修改。",
          )
        : t(
            "It may have taken effect. Trying again is safe, and does nothing twice.",
            "操作可能已经生效。可以放心重试，不会重复执行。",
          );
      fill(status, failureNotice(error, isInDoubt && h("p", doubt)));
      if (isInDoubt) fill(agree, t("Try again", "重试")).focus();
    } finally {
      [isBusy, agree.ariaBusy] = [false, null];
    }
  };

  document.body.append(dialog);
  dialog.showModal();
  const leave = () => {
    hasLeft = true;
    dialog.close();
  };
  addEventListener("navigated", leave);
  return new Promise((resolve) => {
    dialog.onclose = () => {
      if (isBusy && !hasLeft && dialog.isConnected) return dialog.showModal(); // a second Escape can't be refused
      removeEventListener("navigated", leave);
      dialog.remove();
      resolve(result);
      if (isInDoubt && !result && !hasLeft) refresh(); // what the view shows may no longer be true
    };
  });
}

// For an `act` that gives a sentence. If it acted, the view is shown afresh, with that sentence.
export async function confirmAndReport(options) {
  const sentence = await confirmAction(options);
  if (!sentence) return;
  refresh();
  toast(sentence);
}
