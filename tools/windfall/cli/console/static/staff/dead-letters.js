// The events that a service could not apply.

import { ask, can, rpc } from "../api.js";
import { confirmAndReport } from "../confirm.js";
import { h } from "../dom.js";
import { stateOf } from "../format.js";
import { t } from "../language.js";
import { badge, button, card, column, empty, facts, heading, link, loading, notice, tabs } from "../ui.js";
import { mergedTable, time, userLink } from "./parts.js";

const ERROR_SHOWN = 160;

export const deadLettersView = {
  name: "dead-letters",
  title: () => t("Dead letters", "死信"),
  needs: "admin.ListDeadLetters",
  render({ state }) {
    const address = ({ service, id }) => ({ service, id });
    const shortened = (error) => error.slice(0, ERROR_SHOWN) + (error.length > ERROR_SHOWN ? "…" : "");
    const columns = [
      column(t("Event", "事件"), (each) => [
        link(eventName(each), "dead-letter", address(each)),
        h("small", each.service),
      ]),
      column(t("User", "用户"), (each) => userLink(each.envelope?.key)),
      column(t("Failed", "失败时间"), (each) => time(each.create_time)),
      column(t("Error", "错误"), (each) => shortened(each.error)),
      column(t("State", "状态"), stateBadge),
    ];
    const none = state ? t("There are none.", "没有死信。") : t("No dead letter is waiting.", "没有待处理的死信。");
    const list = mergedTable("dead_letters", { include_resolved: state === "all" }, columns, none);
    const states = { "": t("Waiting", "待处理"), all: t("All", "全部") };
    return [heading(deadLettersView.title()), card("", tabs(t("State", "状态"), "state", states), list)];
  },
};

export const deadLetterView = {
  name: "dead-letter",
  under: "dead-letters",
  title: () => t("Dead letter", "死信详情"),
  needs: "admin.GetDeadLetter",
  render: ({ service, id }) => [heading(deadLetterView.title()), loading(() => details(service, id))],
};

const eventName = (letter) => letter.envelope?.type.split(".").at(-1) || t("Unreadable", "无法读取");

function stateBadge(letter) {
  const states = {
    waiting: [t("Waiting", "待处理"), "bad"],
    replayed: [t("Replayed", "已重放"), "good"],
    discarded: [t("Discarded", "已丢弃"), "plain"],
  };
  return badge(...states[stateOf(letter.state)]);
}

const which = (letter) => [
  [t("Event", "事件"), eventName(letter)],
  [t("Service", "服务"), letter.service],
  [t("User", "用户"), userLink(letter.envelope?.key)],
];

async function details(service, id) {
  const { dead_letter: letter, event } = await ask("dead_letter", { service, id });
  const state = stateOf(letter.state);
  const about = facts([
    ...which(letter),
    ["ID", h("span.id", letter.id)],
    [t("Failed", "失败时间"), time(letter.create_time)],
    [t("Error", "错误"), h("span.detail", letter.error)],
    [t("State", "状态"), stateBadge(letter)],
    [t("Resolved", "处理时间"), time(letter.resolve_time)],
    [t("By", "操作人"), letter.actor],
    [t("Reason", "原因"), letter.reason],
  ]);
  const actions = [
    can("admin.ReplayDeadLetter") &&
      state !== "replayed" &&
      button(t("Replay", "重放"), () => replay(letter), "primary"),
    can("admin.DiscardDeadLetter") &&
      state === "waiting" &&
      button(t("Discard", "丢弃"), () => discard(letter), "danger"),
  ];
  const content = event
    ? h("pre.code", JSON.stringify(event, null, 2))
    : empty(t("It can't be decoded.", "无法解码。"));
  return [
    card("", h(".stack", about, actions.some(Boolean) && h(".actions", actions))),
    card(t("The event", "事件内容"), content),
  ];
}

function resolve(letter, name, { effect, ...dialog }) {
  async function act({ reason }) {
    const { deadLetter } = await rpc(name, { service: letter.service, deadLetterId: letter.id, reason });
    const isReplayed = stateOf(deadLetter.state) === "replayed"; // someone else may have been first
    return isReplayed
      ? t("The event has been applied.", "事件已成功处理。")
      : t("The event is written off.", "事件已丢弃。");
  }
  return confirmAndReport({ ...dialog, body: [facts(which(letter)), effect], act });
}

const replay = (letter) =>
  resolve(letter, "admin.ReplayDeadLetter", {
    title: t("Replay this event?", "重放此事件？"),
    effect: h(
      "p",
      t(
        "The service applies it again, which may pay credit or a prize. It never pays twice.",
        "服务将再次处理此事件，可能因此发放余额或奖品，但绝不会重复发放。",
      ),
    ),
    verb: t("Replay", "重放"),
  });

const discard = (letter) =>
  resolve(letter, "admin.DiscardDeadLetter", {
    title: t("Discard this event?", "丢弃此事件？"),
    effect: notice(
      "warn",
      t(
        "It is not applied, and the audit lists it as a write-off from now on.",
        "事件将不被处理，此后审计会将其列为核销项。",
      ),
    ),
    verb: t("Discard", "丢弃"),
    isDangerous: true,
  });
