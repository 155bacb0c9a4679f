// Calls to the gateway. In an answer, a 64-bit integer is text, and a field that has its default is missing.

import { fragment, getToken } from "./address.js";
import { config } from "./config.js";

const SERVICES = {
  activity: "ActivityService",
  admin: "AdminService",
  award: "AwardService",
  credit: "CreditService",
  rebate: "RebateService",
  redpacket: "RedPacketService",
};
const TIMEOUT_MS = 8000;
const PAUSES_MS = [300, 900];
const UNKNOWN_OUTCOMES = ["UNAVAILABLE", "DEADLINE_EXCEEDED", "CANCELLED", "INTERNAL"];
// These turn an attempt away before its request id is looked up, so they say nothing about an earlier attempt.
const TURNED_AWAY = ["OVERLOADED", "RATE_LIMITED", "DEGRADED", "UNAUTHENTICATED", "PERMISSION_DENIED"];

export class Failure extends Error {
  constructor(reason, metadata = {}) {
    super(reason);
    this.reason = reason.replace(/^REASON_/, "");
    this.metadata = metadata;
    this.isUnknown = UNKNOWN_OUTCOMES.includes(this.reason);
    this.isFinal = !this.isUnknown && !TURNED_AWAY.includes(this.reason);
  }
}

export const player = { id: "", timezone: "UTC" };

export async function identify() {
  const { subject, roles = [], timezone } = await call("admin.GetCaller");
  // A suite that asks for no token, such as the demo's, can't say who is playing. The address says it instead.
  const id = roles.includes("ROLE_USER") ? subject : !(await getToken()) && fragment().get("user");
  if (!id) throw new Failure("NOT_A_PLAYER");
  Object.assign(player, { id, timezone });
}

// call("credit.GetBalance", { userId }). Every call is safe to repeat, so one that gets no answer is sent again.
export async function call(method, request = {}) {
  for (const pause of PAUSES_MS) {
    try {
      return await send(method, request);
    } catch (failure) {
      if (!failure.isUnknown || !navigator.onLine) throw failure;
      await new Promise((resume) => setTimeout(resume, pause * (0.5 + Math.random())));
    }
  }
  return send(method, request);
}

// A write that takes a request id. The id is kept until the write is answered, even across a reload, so that
// asking for the same thing again gets the first attempt's result and does not act twice.
export async function write(method, request) {
  const key = keyOf(method, request);
  const requestId = sessionStorage.getItem(key) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  sessionStorage.setItem(key, requestId);
  try {
    const answer = await call(method, { ...request, userId: player.id, requestId });
    sessionStorage.removeItem(key);
    return answer;
  } catch (failure) {
    if (failure.isFinal) sessionStorage.removeItem(key);
    throw failure;
  }
}

export const isUnanswered = (method, request) => sessionStorage.getItem(keyOf(method, request)) !== null;
const keyOf = (method, request) => JSON.stringify([player.id, method, request]);

// The player's rows in one field of a paged answer: all of them, or pages until there are `enough`.
export async function list(method, request, field, enough = Infinity) {
  const rows = [];
  let pageToken;
  do {
    const page = await call(method, { ...request, userId: player.id, pageToken });
    rows.push(...(page[field] ?? []));
    pageToken = page.nextPageToken;
  } while (pageToken && rows.length < enough);
  return { rows, hasMore: Boolean(pageToken) };
}

async function send(method, request) {
  const [service, name] = method.split(".");
  const url = `${config.gateway.replace(/\/$/, "")}/windfall.api.${service}.v1.${SERVICES[service]}/${name}`;
  const headers = { "content-type": "application/json", "connect-timeout-ms": TIMEOUT_MS };
  const token = await getToken();
  if (token) headers.authorization = `Bearer ${token}`;
  let reply, body;
  try {
    const signal = AbortSignal.timeout?.(TIMEOUT_MS + 2000);
    reply = await fetch(url, { method: "POST", headers, body: JSON.stringify(request), signal });
    body = await reply.json();
  } catch {
    throw new Failure("UNAVAILABLE");
  }
  if (reply.ok) return body;
  const { reason = "UNAVAILABLE", metadata } = body.details?.[0]?.debug ?? {};
  throw new Failure(reason, metadata);
}
