// The settings that can change while the suite runs.

import { can, rpc } from "../api.js";
import { confirmAndReport } from "../confirm.js";
import { h } from "../dom.js";
import { t } from "../language.js";
import {
  badge,
  button,
  card,
  column,
  facts,
  field,
  heading,
  link,
  listTable,
  loading,
  select,
  table,
  textField,
} from "../ui.js";
import { time } from "./parts.js";

const OF_ONE_ACTIVITY = "degrade.draw.";
const PATTERN = `${OF_ONE_ACTIVITY}ACTIVITY`; // it is listed only to describe those toggles

export const togglesView = {
  name: "toggles",
  title: () => t("Toggles", "开关"),
  needs: "admin.ListToggles",
  render() {
    const name = (toggle) => [h("code", link(toggle.key, "toggle", { key: toggle.key })), h("small", meaning(toggle))];
    const columns = [
      column(t("Toggle", "开关"), name),
      column(t("Value", "当前值"), valueOf),
      can("admin.SetToggle") && column("", (toggle) => h(".actions.end", buttons(toggle))),
    ];
    const list = listTable("admin.ListToggles", { pageSize: 50 }, "toggles", columns);
    const stop = can("admin.SetToggle") && button(t("Stop one activity's draws", "停止某个抽奖活动"), stopActivity);
    return [heading(togglesView.title(), stop), card("", list)];
  },
};

export const toggleView = {
  name: "toggle",
  under: "toggles",
  title: () => t("Toggle", "开关"),
  needs: "admin.GetToggle",
  render: ({ key }) => [heading(key ?? toggleView.title()), loading(() => details(key))],
};

async function details(key) {
  const { toggle, changes } = await rpc("admin.GetToggle", { key });
  const now = facts([
    [t("Meaning", "含义"), meaning(toggle)],
    [t("Value", "当前值"), valueOf(toggle)],
    [t("Default", "默认值"), toggle.defaultValue],
  ]);
  const columns = [
    column(t("When", "时间"), (change) => time(change.changeTime)),
    column(t("By", "操作人"), (change) => change.actor),
    column(t("To", "改为"), (change) => change.value ?? t("its default", "默认值")),
    column(t("Reason", "原因"), (change) => change.reason),
  ];
  const history = table(columns, changes, t("No change is on record.", "没有变更记录。"));
  const actions = can("admin.SetToggle") && h(".actions", buttons(toggle));
  return [card("", h(".stack", now, actions)), card(t("Latest changes", "最近的变更"), history)];
}

function valueOf({ value, overridden, problem }) {
  return [
    value && badge(value, overridden ? "warn" : "plain"),
    overridden && h("span.quiet", t(" changed", " 已修改")),
    problem && h("small", badge(t("Ignored", "已忽略"), "bad"), ` ${problem}`),
  ];
}

// The service describes each toggle in English.
function meaning({ key, description }) {
  const [group, name, activity] = key.split(".");
  const call = { send: "发红包", grab: "抢红包", draw: "抽奖", exchange: "兑换", check_in: "签到" }[name];
  const byKey = {
    "limit.ban": "用户超出限额后，被拒绝该类请求的时长，例如 10m。",
    "gate.grab": "由 Redis 预选红包份额。",
    "gate.exchange": "库存将尽时，由 Redis 拦截抢购。",
    "log.level": "日志级别：debug、info、warning 或 error。",
  };
  const byGroup = {
    degrade: activity ? "开启后，拒绝该 ID 的抽奖活动的新请求。" : `开启后，拒绝新的${call}请求。`,
    limit: `单个用户的${call}频率上限，例如 5/s。`,
  };
  return t(description, byKey[key] ?? (call && byGroup[group]) ?? description);
}

const buttons = (toggle) => [
  (toggle.overridden || toggle.problem) && button(t("Reset", "恢复默认"), () => reset(toggle)),
  toggle.defaultValue && toggle.key !== PATTERN && button(t("Change", "修改"), () => change(toggle)),
];

const everywhere = () => h("p", t("It takes effect on every replica within a second.", "一秒内在所有实例上生效。"));

async function set(key, value, reason) {
  await rpc("admin.SetToggle", { key, value, reason });
  return t(`${key} is ${value}.`, `${key} 已设为 ${value}。`);
}

function change(toggle) {
  const { key, value } = toggle;
  const choices = value === "on" ? { off: "off", on: "on" } : { on: "on", off: "off" };
  const control = /^(degrade|gate)\./.test(key)
    ? field(t("New value", "新的值"), select({ name: "value" }, choices))
    : textField(t("New value", "新的值"), "value", { required: true, autocapitalize: "none" });
  return confirmAndReport({
    title: t(`Change ${key}?`, `修改 ${key}？`),
    body: [
      facts([
        [t("Meaning", "含义"), meaning(toggle)],
        [t("Now", "当前值"), value],
      ]),
      control,
      everywhere(),
    ],
    verb: t("Change", "修改"),
    setsState: true,
    act: ({ reason, values }) => set(key, values.value.trim(), reason),
  });
}

function reset({ key, value, defaultValue }) {
  return confirmAndReport({
    title: t(`Reset ${key}?`, `将 ${key} 恢复为默认值？`),
    body: [
      facts([
        [t("Now", "当前值"), value],
        [t("Default", "默认值"), defaultValue],
      ]),
      everywhere(),
    ],
    verb: t("Reset", "恢复默认"),
    setsState: true,
    async act({ reason }) {
      await rpc("admin.UnsetToggle", { key, reason });
      return t(`${key} has its default.`, `${key} 已恢复为默认值。`);
    },
  });
}

function stopActivity() {
  const effect = t(
    "Its new draws are refused until you reset the toggle that this adds.",
    "将新增一个开关。在恢复默认之前，该活动新的抽奖请求都会被拒绝。",
  );
  return confirmAndReport({
    title: t("Stop one activity's draws", "停止某个抽奖活动"),
    body: [
      h("p", effect),
      textField(t("Activity ID", "抽奖活动 ID"), "activity", { required: true, autocapitalize: "none" }),
    ],
    verb: t("Stop its draws", "停止抽奖"),
    setsState: true,
    isDangerous: true,
    async act({ reason, values }) {
      const activityId = values.activity.trim();
      // A mistyped id would stop nothing. But a toggle must still work while the activity service is down.
      await rpc("activity.GetActivity", { activityId }, 3000).catch((error) => {
        if (error.reason === "NOT_FOUND") throw error;
      });
      return set(OF_ONE_ACTIVITY + activityId, "on", reason);
    },
  });
}
