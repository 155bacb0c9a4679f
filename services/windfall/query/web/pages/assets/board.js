import { chart } from "./chart.js";
import { byId, element, get, showStatus } from "./dom.js";
import * as panels from "./panels.js";

const EVERY_MS = 3000;
const TOKEN = "windfall-token";

const [main, nav] = ["main", "nav"].map((tag) => document.querySelector(tag));
const asked = new URLSearchParams(location.search);
let activity = asked.get("activity") ?? "";
let board = null;
let round = 0;
let timer;

byId("span").value = asked.get("span");
byId("span").value ||= "1h";

function fill(id, part, draw) {
  const absent = () => [part ? panels.problem(part.error) : panels.quiet("There is no activity yet.")];
  byId(id).replaceChildren(...(part?.data ? draw(part.data) : absent()));
}

function showChart() {
  fill("traffic", board.traffic, (traffic) => chart(traffic, byId("traffic").clientWidth));
}

function showActivities() {
  const list = byId("activity");
  const options = (board.activities.data ?? []).map((each) => new Option(each.title, each.id));
  const fresh = element("select", "", ...options);
  if (fresh.innerHTML !== list.innerHTML) list.replaceChildren(...options); // or an open list would close
  list.value = activity = board.activity_id;
  const state = board.raffle?.data?.state ?? "";
  byId("state").textContent = state;
  byId("state").classList.toggle("open", state === "open");
  byId("public").href = `winners?${new URLSearchParams({ activity })}`;
  nav.hidden = !activity;
}

function show() {
  showActivities();
  showChart();
  fill("totals", board.totals, panels.totals);
  fill("odds", board.raffle, panels.odds);
  fill("stock", board.raffle, panels.stock);
  fill("toggles", { data: board.toggles }, panels.toggles);
  fill("letters", { data: board.dead_letters }, panels.letters);
}

async function refresh() {
  clearTimeout(timer);
  const [own, token] = [++round, sessionStorage.getItem(TOKEN)];
  const headers = token ? { authorization: `Bearer ${encodeURIComponent(token)}` } : {};
  const [status, body] = await get("api/board", { activity, span: byId("span").value }, headers);
  if (own !== round) return; // the viewer has asked for something else meanwhile
  const isRefused = status === 401 || status === 403;
  byId("login").hidden = !isRefused;
  if (isRefused) {
    main.hidden = nav.hidden = true;
    byId("refusal").textContent = token ? body.message : "";
    showStatus(false, "");
    return;
  }
  main.classList.toggle("stale", status !== 200);
  if (status === 200) {
    [board, main.hidden] = [body, false];
    show();
  }
  showStatus(status === 200, status === 200 ? "Live" : status === 400 ? body.message : "Reconnecting…");
  timer = setTimeout(() => document.hidden || refresh(), EVERY_MS);
}

function choose() {
  activity = byId("activity").value || activity;
  history.replaceState(null, "", `?${new URLSearchParams({ activity, span: byId("span").value })}`);
  refresh();
}

byId("activity").onchange = byId("span").onchange = choose;
byId("login").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem(TOKEN, byId("token").value.trim().replace(/^bearer\s+/i, ""));
  byId("token").value = "";
  refresh();
};
document.onvisibilitychange = () => document.hidden || refresh();
window.onresize = () => board && showChart();

refresh();
