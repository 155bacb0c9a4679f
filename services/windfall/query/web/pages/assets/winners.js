import { byId, element, get, money, row, showStatus } from "./dom.js";
import { WORDS } from "./words.js";

const WINS_KEPT = 50;
const FACTS_EVERY_MS = 10_000;
const LONGEST_PAUSE_MS = 10_000;
const SILENCE_MS = 50_000; // the server says something at least every 20 seconds

const asked = new URLSearchParams(location.search);
const activity = asked.get("activity") ?? "";
let words = /^zh/i.test(asked.get("lang") ?? navigator.language) ? WORDS.zh : WORDS.en;
let facts = null;
let isMissing = false;
let isConnected = false;
let wins = [];

function showFacts() {
  document.documentElement.lang = words.tag;
  for (const label of document.querySelectorAll("[data-say]")) label.textContent = words[label.dataset.say];
  byId("language").textContent = words.other;
  document.title = byId("title").textContent = isMissing ? words.missing : (facts?.title ?? "");
  document.querySelector("main").hidden = isMissing || !facts;
  const state = !isConnected ? words.reconnecting : facts?.is_open === false ? words.closed : words.live;
  showStatus(isConnected, isMissing ? "" : state);
  if (!facts) return;
  byId("description").textContent = facts.description;
  byId("odds").replaceChildren(...facts.prizes.map(prizeRow));
  const promises = [
    ...facts.milestones.map((each) => words[each.when](each.draw, each.titles.join(words.or))),
    ...facts.pity.map((each) => words.pity(each.within, each.titles.join(words.or))),
  ];
  byId("promises").replaceChildren(...promises.map((text) => element("li", "", text)));
  byId("commitment").textContent = facts.commitment;
  byId("proof").textContent = words.proof(facts.version);
}

function prizeRow(prize) {
  const note = words[prize.availability] ?? (prize.unlock_after ? words.unlock(prize.unlock_after) : "");
  return row("td", [element("span", "", prize.title, element("small", "", note)), prize.rate || "0%", prize.rate_now]);
}

function winRow(win, className = "") {
  const drawn = new Date(win.draw_time);
  const isToday = drawn.toDateString() === new Date().toDateString();
  const when = isToday ? { timeStyle: "medium", hourCycle: "h23" } : { month: "short", day: "numeric" };
  const amount = win.amount ? money(win.amount, win.unit, win.unit === "points" ? words.points : win.unit) : "";
  return element(
    "li",
    className,
    element("bdi", "user", win.masked_user_id),
    element("span", "prize", element("bdi", "", win.title ?? win.prize_id), element("span", "amount", amount)),
    element("time", "", drawn.toLocaleString(words.tag, when)),
  );
}

function add(arrived) {
  const known = new Set(wins.map((win) => win.id)); // after a reconnection, the last few come again
  const fresh = arrived.filter((win) => !known.has(win.id)).reverse().slice(0, WINS_KEPT);
  const list = byId("wins");
  list.prepend(...fresh.map((win, place) => winRow(win, wins.length && !place ? "new" : "")));
  wins = [...fresh, ...wins].slice(0, WINS_KEPT);
  while (list.children.length > WINS_KEPT) list.lastChild.remove();
}

function watch(failures) {
  const address = new URL(`api/wins?${new URLSearchParams({ activity })}`, location.href);
  address.protocol = address.protocol.replace("http", "ws");
  const socket = new WebSocket(address);
  let silenceTimer = setTimeout(again, SILENCE_MS);

  function again() {
    clearTimeout(silenceTimer);
    socket.onclose = socket.onmessage = null;
    socket.close();
    isConnected = false;
    showFacts();
    // At random, so that a restarted server doesn't get all its viewers back at once.
    setTimeout(watch, Math.min(500 * 2 ** failures, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2), failures + 1);
  }

  socket.onclose = again;
  socket.onmessage = (message) => {
    clearTimeout(silenceTimer);
    silenceTimer = setTimeout(again, SILENCE_MS);
    add(JSON.parse(message.data).wins);
    if (!isConnected) {
      [isConnected, failures] = [true, 0];
      readFacts();
    }
  };
}

async function readFacts() {
  const [status, body] = await get("api/raffle", { activity });
  if (status === 200) [facts, isMissing] = [body, false];
  if (status === 400 || status === 404) isMissing = true;
  showFacts();
}

byId("language").onclick = () => {
  words = words === WORDS.zh ? WORDS.en : WORDS.zh;
  byId("wins").replaceChildren(...wins.map((win) => winRow(win)));
  showFacts();
};

readFacts();
setInterval(readFacts, FACTS_EVERY_MS);
watch(0);
