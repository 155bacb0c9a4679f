// The command line's messages name its flags. In the console, they name the controls that stand for them.

import { t } from "./language.js";

export const optionLabels = () => ({
  sheet: t("Sheet", "工作表"),
  column: t("Column", "列"),
  encoding: t("Encoding", "编码"),
  "skip-row": t("Rows to leave out", "跳过的行"),
  "keep-row": t("Rows to keep", "保留的行"),
  "keep-all": t("Keep every row, despite its look", "保留所有可疑的行"),
  correct: t("Correct shipped parcels", "更正已发货包裹的单号"),
  "ignore-address": t("Ignore changed addresses", "忽略地址变更"),
  from: t("From", "开始"),
  to: t("To", "结束"),
});

// Some flags come with a value, as in "--skip-row 3", "--encoding gbk" or "--column 兑换码 if it is the heading".
const FLAG = /(?<![\w'"-])--([a-z-]+[a-z])(?: (\d+\b|gbk|.+?(?= if it is the heading)))?/g;

export function withoutFlags(message) {
  const labels = optionLabels();
  const text = message.replace("this --request-id was used", "it was first sent");
  return text.replace(FLAG, (whole, flag, value) => {
    if (!Object.hasOwn(labels, flag)) return whole;
    return value ? `${value} under “${labels[flag]}”` : `“${labels[flag]}”`;
  });
}
