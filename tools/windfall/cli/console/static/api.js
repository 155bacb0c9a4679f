// Calls to the suite, with the token of whoever has signed in. It is kept for as long as the tab is open.

const KEY = "windfall-token";
const TIMEOUT_MS = 30_000;
const UNKNOWN_OUTCOMES = ["UNAVAILABLE", "DEADLINE_EXCEEDED", "INTERNAL"];

export const session = { subject: "", roles: [], timezone: "UTC", rpcs: {} };
export const can = (name) => name in session.rpcs;
export const hasToken = () => sessionStorage.getItem(KEY) !== null;
export const setToken = (token) => (token ? sessionStorage.setItem(KEY, token) : sessionStorage.removeItem(KEY));

// `crypto.randomUUID` is missing from a page that is served without TLS.
export const newId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (n) => n.toString(16).padStart(2, "0")).join("");

export class Failure extends Error {
  constructor(reason, message, metadata = {}) {
    super(message);
    Object.assign(this, { reason, metadata, mayHaveHappened: UNKNOWN_OUTCOMES.includes(reason) });
  }
}

// rpc("credit.GetBalance", {userId}). The answer is protobuf's JSON: camelCase names, 64-bit integers as
// text, and no field that has its default.
export async function rpc(name, request = {}, timeoutMs = TIMEOUT_MS) {
  if (!can(name)) throw new Failure("PERMISSION_DENIED", `${name} is not for the roles: ${session.roles.join(", ")}`);
  const headers = { "connect-timeout-ms": timeoutMs };
  return readJson(await post(`..${session.rpcs[name]}`, request, headers, AbortSignal.timeout(timeoutMs + 5000)));
}

// One of the console's own endpoints. Its answer is what the command prints with --json, in snake_case.
export const ask = async (name, input = {}, signal = undefined) =>
  readJson(await post(`api/${name}`, input, {}, signal));

// rpc(…).catch(ifNotFound(null))
export const ifNotFound = (value) => (error) => (error.reason === "NOT_FOUND" ? value : Promise.reject(error));

export async function download(name, input = {}) {
  const reply = await post(`api/${name}`, input);
  const fileName = decodeURIComponent(reply.headers.get("content-disposition").split("''")[1]);
  const href = URL.createObjectURL(await reply.blob().catch(noAnswer));
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function post(path, body, more = {}, signal = undefined) {
  const token = sessionStorage.getItem(KEY);
  const who = token ? { authorization: `Bearer ${token}` } : { "windfall-actor": "console" };
  const headers = { "content-type": "application/json", ...who, ...more };
  const reply = await fetch(path, { method: "POST", headers, body: JSON.stringify(body), signal }).catch(noAnswer);
  if (reply.ok) return reply;
  const error = await readJson(reply);
  const { reason = "UNAVAILABLE", metadata } = error.details?.[0]?.debug ?? {};
  if (reason === "UNAUTHENTICATED") dispatchEvent(new Event("signed-out"));
  throw new Failure(reason, (error.message ?? "").replace(`${reason}: `, ""), metadata);
}

// An integer that a Number can't hold stays text, as protobuf's JSON has it.
const keepDigits = (_, value, context) =>
  Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value;
const readJson = (reply) =>
  reply
    .text()
    .then((text) => JSON.parse(text, keepDigits))
    .catch(noAnswer);

function noAnswer() {
  throw new Failure("UNAVAILABLE", "");
}
