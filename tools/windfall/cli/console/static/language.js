// Each text is written in both languages where it is used: t("Pause", "暂停").

const KEY = "windfall-language";
const asked = new URLSearchParams(location.search).get("lang");
if (asked) localStorage.setItem(KEY, asked);
let isChinese = /^zh/i.test(localStorage.getItem(KEY) ?? navigator.language);

export const t = (english, chinese) => (isChinese ? chinese : english);

export function switchLanguage() {
  isChinese = !isChinese;
  localStorage.setItem(KEY, t("en", "zh"));
}
