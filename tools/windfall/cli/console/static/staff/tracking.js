// Recording the tracking numbers of a sheet: a dry run first, and then the same sheet in earnest.

import { ask, newId } from "../api.js";
import { confirmAction } from "../confirm.js";
import { fill, h } from "../dom.js";
import { optionLabels, withoutFlags } from "../flags.js";
import { count, some } from "../format.js";
import { t } from "../language.js";
import { leftOut, sheetChooser } from "../sheets.js";
import { badge, button, card, checkbox, column, field, loading, notice, pagedTable } from "../ui.js";

const CHANGES = ["shipped", "corrected"];
const WARNINGS_SHOWN = 10;

export function trackingCard(onRecorded) {
  const results = h(".stack");
  const forget = () => fill(results); // a result is only for the file and the choices that it was made with
  const columnHint = t("Of the tracking numbers, if it is not found", "无法识别单号所在列时，填写其标题");
  const chooser = sheetChooser({ label: t("The warehouse's sheet", "仓库回传的表格"), columnHint, canKeepRows: false });
  const carrier = h("input", { autocomplete: "off", maxLength: 128 });
  const [correct, ignoreAddress] = [h("input", { type: "checkbox" }), h("input", { type: "checkbox" })];
  chooser.element
    .querySelector(".choices")
    .append(
      field(t("Carrier", "快递公司"), carrier, t("For the rows that name none", "用于未填写快递公司的行")),
      checkbox(optionLabels().correct, correct),
      checkbox(optionLabels()["ignore-address"], ignoreAddress),
    );

  async function dryRun() {
    const choices = { carrier: carrier.value.trim(), correct: correct.checked, ignore_address: ignoreAddress.checked };
    const shipment = { upload: await chooser.read(), ...choices };
    const found = await ask("ship", { ...shipment, dry_run: true, request_id: newId() });
    const changes = found.rows.filter((row) => CHANGES.includes(row.outcome)).length;
    const text = t(`Record ${parcels(changes)}`, `登记 ${parcels(changes)}`);
    const next = changes > 0 && button(text, () => record(shipment, found.rows, changes), "primary");
    const said = t("This was a dry run. Nothing has been recorded.", "以下是试运行的结果，尚未登记任何内容。");
    return [h(".toolbar", h("strong", { role: "status" }, said), next), rowResults(found, true)];
  }

  async function record(shipment, rows, changes) {
    const failed = count(rows.filter((row) => row.failed).length);
    const done = await confirmAction({
      title: t(`Record ${parcels(changes)} as shipped?`, `将 ${parcels(changes)}登记为已发货？`),
      body: [
        h("p", t("Their winners will see the tracking numbers.", "登记后，中奖用户即可看到快递单号。")),
        failed !== "0" &&
          notice("warn", t(`Rows with a problem are left out: ${failed}.`, `有问题的 ${failed} 行不会登记。`)),
      ],
      verb: t("Record", "登记"),
      reason: "optional",
      act: ({ reason, requestId }) => ask("ship", { ...shipment, dry_run: false, reason, request_id: requestId }),
    });
    if (!done) return;
    const said = h("strong", { tabIndex: -1 }, t("The sheet has been recorded.", "表格已登记。"));
    fill(results, said, rowResults(done, false));
    said.focus();
    onRecorded();
  }

  function onsubmit(event) {
    event.preventDefault();
    fill(results, loading(dryRun));
  }
  const check = h(".actions", h("button", t("Check the sheet", "检查表格")));
  const form = h("form.stack", { onsubmit, oninput: forget }, chooser.element, check);
  return card(t("Upload tracking numbers", "上传快递单号"), h(".stack", form, results));
}

const parcels = (number) => t(`${count(number)} parcel${number === 1 ? "" : "s"}`, `${count(number)} 个包裹`);

function outcomeName(outcome, isDryRun) {
  const names = {
    shipped: isDryRun ? t("Will be shipped", "将登记发货") : t("Shipped", "已登记发货"),
    corrected: isDryRun ? t("Will be corrected", "将更正单号") : t("Corrected", "已更正单号"),
    already_shipped: t("Already shipped", "此前已发货"),
    no_tracking: t("No number yet", "尚无单号"),
    lost: t("A lost parcel's number", "丢失包裹的旧单号"),
    duplicate: t("Repeats a row", "重复的行"),
    differs: t("Shipped with another number", "与已登记的单号不同"),
    address_changed: t("Address changed", "地址已变更"),
    held: t("Held", "用户已冻结"),
    voided: t("Voided", "已作废"),
    not_claimed: t("Not to be sent", "不应发货"),
    unknown: t("Unknown prize", "找不到此奖品"),
    conflict: t("Rows disagree", "多行单号不一致"),
    unreadable: t("Can't be read", "无法读取"),
  };
  return names[outcome] ?? outcome;
}

function rowResults(sheet, isDryRun) {
  const { rows, shared_numbers: shared } = sheet;
  const tone = (row) => (row.failed ? "bad" : CHANGES.includes(row.outcome) ? "good" : "plain");
  const sorted = rows.toSorted((a, b) => b.failed - a.failed);
  const totals = [...new Set(sorted.map((row) => row.outcome))].map((outcome) => {
    const alike = sorted.filter((row) => row.outcome === outcome);
    return badge(`${outcomeName(outcome, isDryRun)} × ${count(alike.length)}`, tone(alike[0]));
  });
  const warnings = shared
    .slice(0, WARNINGS_SHOWN)
    .map(([number, where]) =>
      notice(
        "warn",
        t(
          `Rows ${some(where)} give ${number} to different users.`,
          `第 ${some(where)} 行把同一单号 ${number} 填给了不同用户。`,
        ),
      ),
    );
  const detail = (row) => row.outcome !== "shipped" && h("small", withoutFlags(row.message));
  const columns = [
    column(t("Row", "行"), (row) => row.row),
    column(t("User", "用户"), (row) => [row.user_id, h("small.id", row.draw_id)]),
    column(t("Tracking", "快递单号"), (row) => row.tracking),
    column(t("Result", "结果"), (row) => [badge(outcomeName(row.outcome, isDryRun), tone(row)), detail(row)]),
  ];
  return [
    h(".actions", totals),
    warnings,
    pagedTable(columns, sorted),
    leftOut(sheet).map((line) => h("small", t("Left out · ", "已跳过 · ") + line)),
  ];
}
