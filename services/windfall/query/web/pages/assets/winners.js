import { byId, element, get, published, row, showStatus, stateAfter, update } from "./dom.js";
import { watchWins } from "./feed.js";
import { moment } from "./numbers.js";
import { prizeCell, promises, rateCell } from "./odds.js";
import { addWins, hasWins, removeWins, translateWins } from "./wins.js";
import { firstLanguage, WORDS } from "./words.js";

const FACTS_EVERY_MS = 10_000;
const FACTS_TIMEOUT_MS = 10_000;

const asked = new URLSearchParams(location.search);
const activity = asked.get("activity") ?? "";
let words = WORDS[firstLanguage()];
let segment = asked.get("segment") ?? "";
let facts = null;
let factsState = "connecting"; // or "live", "missing" or "lost"
let feedState = "connecting"; // or "live", "incomplete" or "lost"
let round = 0;
let timer;

function show() {
  const isMissing = factsState === "missing";
  document.documentElement.lang = words.tag;
  for (const label of document.querySelectorAll("[data-say]")) update(label, words[label.dataset.say]);
  update(byId("language"), words.other);
  const title = isMissing ? words.missing : (facts?.title ?? "");
  document.title = title || "Windfall";
  update(byId("title"), title);
  update(byId("description"), facts?.description ?? "");
  showState(isMissing);

  document.querySelector("main").hidden = isMissing;
  byId("live").hidden = facts ? !facts.has_begun : !hasWins();
  byId("prizes").hidden = !facts?.has_begun;
  byId("prizes").classList.toggle("stale", factsState === "lost");
  byId("fairness").hidden = !facts;
  const instead = { live: words.none, connecting: words.connecting, lost: words.incomplete }[feedState];
  update(byId("none"), feedState === "incomplete" ? words.incomplete : hasWins() ? "" : instead);
  if (facts) showFacts();
}

function showState(isMissing) {
  const states = isMissing ? [] : [factsState, feedState];
  const [isLost, isConnecting] = ["lost", "connecting"].map((each) => states.includes(each));
  const [name, sentence] = words.states[facts?.why_no_draws] ?? [isMissing ? "" : words.live, ""];
  const status = isLost ? words.reconnecting : isConnecting ? words.connecting : name;
  showStatus(status === words.live, status);
  update(byId("outage"), !isLost ? "" : facts || hasWins() ? words.stale : words.lost);
  const begins = facts?.why_no_draws === "not_begun" ? words.begins(moment(facts.begin_time, words)) : "";
  update(byId("state"), sentence + begins);
}

function showSegments() {
  byId("segments").hidden = !facts.segments.length;
  const options = ["", ...facts.segments].map((each) => new Option(each || words.others, each));
  update(byId("segment"), ...options);
  byId("segment").value = facts.segment;
}

function showFacts() {
  showSegments();
  const prizeRow = (prize) => row("td", [prizeCell(prize, words), rateCell(prize.rate), rateCell(prize.rate_now)]);
  update(byId("odds"), ...facts.prizes.map(prizeRow));
  update(byId("promises"), ...promises(facts, words));
  update(byId("commitment"), facts.commitment);
  update(byId("proof"), words.proof(facts.version));
  update(byId("rules"), ...published(words.rules, facts.rules_commitment));
  const seeds = facts.revealed.map((each) =>
    element(
      "dl",
      "",
      ...published(words.seed(each.version), each.seed),
      ...published(words.commitment, each.commitment),
      ...published(words.rules, each.rules_commitment),
    ),
  );
  update(byId("seeds"), ...(seeds.length ? [element("h3", "", words.seeds), ...seeds] : []));
}

async function readFacts() {
  clearTimeout(timer);
  const own = ++round;
  const [status, body] = await get("api/raffle", { activity, segment }, FACTS_TIMEOUT_MS);
  if (own !== round) return; // a later reading has begun
  factsState = stateAfter(status);
  if (factsState !== "lost") facts = status === 200 ? body : null;
  timer = setTimeout(readFacts, FACTS_EVERY_MS);
  show();
}

byId("language").onclick = () => {
  words = words === WORDS.zh ? WORDS.en : WORDS.zh;
  translateWins(words);
  show();
};
byId("segment").onchange = ({ target }) => {
  segment = target.value;
  asked.set("segment", segment);
  history.replaceState(null, "", `?${asked}`);
  readFacts();
};
document.onvisibilitychange = () => document.hidden || readFacts();

show();
readFacts();
watchWins(activity, (state, wins, removedIds) => {
  if (feedState === "lost" && state !== "lost") readFacts();
  const hasChanged = state !== feedState || !hasWins();
  feedState = state;
  addWins(wins, words);
  removeWins(removedIds);
  if (hasChanged || !hasWins()) show();
});
