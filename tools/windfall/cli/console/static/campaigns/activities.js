// A campaign's activities, with pause and resume.

import { can, rpc } from "../api.js";
import { confirmAndReport } from "../confirm.js";
import { h } from "../dom.js";
import { count, moment } from "../format.js";
import { t } from "../language.js";
import { button, notice } from "../ui.js";
import { dates, pageLink } from "./parts.js";
import { stateBadge } from "./words.js";

export async function activityRows(activities) {
  const read = await Promise.all(activities.map((each) => rpc("activity.GetActivity", { activityId: each.id })));
  return h("ul.activities", read.map(row));
}

function row({ activity, pause, whyNoDraws = "running" }) {
  const { id, title, freePerDay, segments } = activity;
  const strategies = [activity, ...(activity.segmentOdds ?? [])].map((each) => each.strategyId);
  const facts = [
    id,
    t(`odds: ${strategies.join(", ")}`, `策略：${strategies.join("、")}`),
    freePerDay && t(`${count(freePerDay)} free a day`, `每天免费 ${count(freePerDay)} 次`),
    segments && t(`only for ${segments.join(", ")}`, `仅限 ${segments.join("、")}`),
  ];
  const canSwitch = can("activity.PauseActivity") && (pause || !["closed", "ended"].includes(whyNoDraws));
  const toggle = pause
    ? button(t("Resume", "恢复"), () => resume(activity), "primary")
    : button(t("Pause", "暂停"), () => stop(activity));
  return h(
    "li",
    h(
      ".what",
      h("h3", title || id, " ", stateBadge(whyNoDraws)),
      h("small", facts.filter(Boolean).join(" · ")),
      h("small", dates(activity)),
    ),
    h(".actions", pageLink(t("Board", "看板"), "board", { activity: id }), canSwitch && toggle),
    pause && pauseNotice(pause),
  );
}

function pauseNotice({ pauseTime, origin, reason }) {
  const since = t(`Paused since ${moment(pauseTime)}`, `自 ${moment(pauseTime)} 起暂停`);
  return notice("warn", [since, origin].filter(Boolean).join(" · "), reason && h("p", reason));
}

const stop = ({ id, title = id }) =>
  change("activity.PauseActivity", id, t(`${title} is paused.`, `${title} 已暂停。`), {
    title: t(`Pause ${title}?`, `暂停 ${title}？`),
    body: h(
      "p",
      t(
        "Nobody can draw or buy draws until it is resumed. Draws under way finish, and prizes are still delivered.",
        "恢复之前，用户不能抽奖或购买次数。进行中的抽奖会完成，奖品照常发放。",
      ),
    ),
    verb: t("Pause", "暂停"),
  });

const resume = ({ id, title = id }) =>
  change("activity.ResumeActivity", id, t(`${title} is resumed.`, `${title} 已恢复。`), {
    title: t(`Resume ${title}?`, `恢复 ${title}？`),
    body: h("p", t("Users can draw again at once, within its dates.", "在活动时间内，用户可以立即继续抽奖。")),
    verb: t("Resume", "恢复"),
  });

function change(method, activityId, done, question) {
  const act = ({ reason }) => rpc(method, { activityId, reason }).then(() => done);
  return confirmAndReport({ ...question, reason: "optional", setsState: true, act });
}
