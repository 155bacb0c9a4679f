// Choosing a .txt, .csv or .xlsx file, and how to read it.

import { Failure } from "./api.js";
import { h } from "./dom.js";
import { optionLabels, withoutFlags } from "./flags.js";
import { some } from "./format.js";
import { t } from "./language.js";
import { checkbox, field, select } from "./ui.js";

const MAX_MEGABYTES = 20; // in base64, it must fit an endpoint's body

// Gives {element, read}. `read()` resolves to an endpoint's `Upload`. Without `canKeepRows`, it doesn't offer to keep
// rows that look odd.
export function sheetChooser({ label = t("File", "文件"), columnHint, canKeepRows = true } = {}) {
  const labels = optionLabels();
  const file = h("input", { type: "file", required: true, accept: ".txt,.csv,.tsv,.xlsx" });
  const [sheet, column, skipRows, keepRows] = Array.from({ length: 4 }, () => h("input", { autocomplete: "off" }));
  const encodings = { "": "UTF-8", gb18030: "GBK", big5: "Big5", "utf-16": "UTF-16" };
  const [encoding, keepAll] = [select({}, encodings), h("input", { type: "checkbox" })];
  const rowsHint = t("Such as 1, 7", "例如 1, 7");
  const choices = h(
    ".choices",
    field(labels.sheet, sheet, t("If the workbook has several", "工作簿有多个工作表时填写")),
    field(labels.column, column, columnHint ?? t("Its heading or its letter", "列标题或列字母")),
    field(labels.encoding, encoding, t("Chinese Excel saves CSV as GBK", "中文 Excel 的 CSV 为 GBK")),
    field(labels["skip-row"], skipRows, rowsHint),
    canKeepRows && [field(labels["keep-row"], keepRows, rowsHint), checkbox(labels["keep-all"], keepAll)],
  );
  const more = h("details", h("summary", t("How to read it", "读取选项")), choices);
  const hint = t(`.xlsx, .csv or .txt, up to ${MAX_MEGABYTES} MB`, `.xlsx、.csv 或 .txt，不超过 ${MAX_MEGABYTES} MB`);
  file.oncancel = (event) => event.stopPropagation(); // or a dialog around it would take it for its own

  async function read() {
    const [chosen] = file.files;
    if (!chosen) throw refusal(t("Choose a file first.", "请先选择文件。"));
    if (chosen.size > MAX_MEGABYTES * 1e6) {
      const size = `${MAX_MEGABYTES} MB`;
      throw refusal(t(`${chosen.name} is larger than ${size}. Split it.`, `${chosen.name} 超过 ${size}，请拆分。`));
    }
    return {
      name: chosen.name,
      content: await inBase64(chosen),
      sheet: sheet.value,
      column: column.value.trim(),
      encoding: encoding.value,
      skip_rows: rowNumbers(skipRows, labels["skip-row"]),
      keep_rows: rowNumbers(keepRows, labels["keep-row"]),
      keep_all: keepAll.checked,
    };
  }
  return { element: h(".chooser", field(label, file, hint), more), read };
}

const refusal = (message) => new Failure("INVALID_ARGUMENT", message);

function rowNumbers(input, label) {
  const typed = input.value
    .normalize("NFKC")
    .split(/[\s,;、]+/)
    .filter(Boolean);
  if (typed.every((each) => /^[1-9]\d{0,8}$/.test(each))) return typed.map(Number);
  throw refusal(t(`“${label}” takes row numbers, such as 1, 7.`, `“${label}”请填写行号，例如 1, 7。`));
}

function inBase64(file) {
  // A browser refuses to read a file that has been saved again since it was chosen.
  const stale = t(
    `${file.name} has changed, or can't be read. Choose it again.`,
    `${file.name} 已更改或无法读取，请重新选择。`,
  );
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(file.size ? reader.result.split(",").at(-1) : "");
    reader.onerror = () => reject(refusal(stale));
    reader.readAsDataURL(file);
  });
}

// A line for each reason why rows or sheets of a file were not read.
export function leftOut(file) {
  const repeats = { reason: t("the same as an earlier row", "与前面的行重复"), rows: file.duplicate_rows ?? [] };
  const line = ({ reason, rows }) =>
    t(`${rows.length > 1 ? "Rows" : "Row"} ${some(rows)}: `, `第 ${some(rows)} 行：`) + withoutFlags(reason);
  return [
    ...[...file.skipped_rows, repeats].filter(({ rows }) => rows.length).map(line),
    ...file.skipped_sheets.map((name) => t(`The sheet “${name}”`, `工作表“${name}”`)),
  ];
}
