import { byId, element, get, published, row, showStatus, stateAfter, update } from "./dom.js";
import { LOTTERY_WORDS } from "./lottery-words.js";
import { count, moment, money } from "./numbers.js";
import { firstLanguage } from "./words.js";

const READ_EVERY_MS = 3000;
const READ_TIMEOUT_MS = 10_000;

const asked = new URLSearchParams(location.search);
let words = LOTTERY_WORDS[firstLanguage()];
let lottery = null;
let link = "connecting"; // or "live", "missing" or "lost"

function show() {
  document.documentElement.lang = words.tag;
  update(byId("language"), words.other);
  const title = link === "missing" ? words.missing : (lottery?.title ?? "");
  document.title = title || "Windfall";
  update(byId("title"), title);
  update(byId("description"), lottery?.description ?? "");
  const status = { connecting: words.connecting, lost: words.reconnecting, missing: "" }[link];
  showStatus(link === "live", status ?? words.stages[lottery.state]);
  update(byId("outage"), link !== "lost" ? "" : lottery ? words.stale : words.lost);
  update(byId("state"), lottery ? news().filter(Boolean).join(" ") : "");
  update(byId("cards"), ...(lottery ? [...lottery.tiers.map(tierCard), proofCard()] : []));
}

function news() {
  const { state, begin_time: begins, end_time: ends, draw_time: draws } = lottery;
  if (state.startsWith("cancel")) return [words.refunded];
  return [
    state === "not_begun" && words.opens(moment(begins, words)),
    ["not_begun", "open"].includes(state) && ends && words.closes(moment(ends, words)),
    lottery.entrants_digest && words.entrants(count(lottery.entrant_count), count(lottery.ticket_count)),
    !state.startsWith("draw") && draws && words.draws(moment(draws, words)),
  ];
}

function tierCard(tier) {
  const prize = `${tier.award} × ${count(tier.prizes)}`;
  const note = !tier.drawn ? words.notDrawn : tier.prizes_left ? words.left(count(tier.prizes_left)) : "";
  return element(
    "section",
    "card tier",
    element("h2", "", tier.title ? `${tier.title} · ${prize}` : prize),
    element("table", "", ...tier.winners.map((each) => winnerRow(each, tier.unit))),
    element("p", "quiet", note),
  );
}

function winnerRow(winner, unit) {
  const credit = unit ? money(winner.amount, unit, words) : "";
  const name = winner.replaced ? words.absent : winner.user || "***";
  const who = element("span", "", name, element("small", "", element("code", "", winner.alias)));
  return row("td", [who, winner.replaced ? "" : credit]);
}

function proofCard() {
  const facts = Object.entries(words.published).flatMap(([field, name]) => {
    const value = field === "close_time" ? lottery[field] && moment(lottery[field], words) : lottery[field];
    return published(name, value);
  });
  const [heading, how] = [element("h2", "", words.checking), element("p", "quiet", words.how)];
  return element("section", "card", heading, element("dl", "", ...facts), how);
}

async function read() {
  if (!document.hidden || !lottery) {
    const [status, body] = await get("api/lottery", { id: asked.get("id") ?? "" }, READ_TIMEOUT_MS);
    link = stateAfter(status);
    if (link !== "lost") lottery = status === 200 ? body : null;
    show();
  }
  setTimeout(read, READ_EVERY_MS);
}

byId("language").onclick = () => {
  words = words === LOTTERY_WORDS.zh ? LOTTERY_WORDS.en : LOTTERY_WORDS.zh;
  show();
};

show();
read();
