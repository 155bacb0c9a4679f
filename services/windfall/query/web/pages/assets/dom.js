// Text only ever becomes text nodes, so no title or user id can be markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export const row = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));

// One entry of a list of what has been published, or nothing if it has no value yet.
export const published = (name, value) =>
  value ? [element("dt", "", name), element("dd", "", element("code", "", value))] : [];

// Changes only the nodes that differ, so that a refresh keeps the reader's selection and an open list.
export function update(parent, ...children) {
  const old = [...parent.childNodes];
  children.forEach((child, place) => {
    const [was, fresh] = [old[place], child instanceof Node ? child : new Text(child)];
    if (!was) parent.append(fresh);
    else if (was.cloneNode().isEqualNode(fresh.cloneNode())) update(was, ...fresh.childNodes);
    else was.replaceWith(fresh);
  });
  for (const extra of old.slice(children.length)) extra.remove();
}

export function showStatus(isLive, text) {
  byId("status").classList.toggle("live", isLive);
  update(byId("status"), text);
}

// Gives the status and the body. The status is 0 if the server gave no answer of its own.
export async function get(path, query, timeoutMs, headers = {}) {
  try {
    const signal = AbortSignal.timeout(timeoutMs);
    const reply = await fetch(`${path}?${new URLSearchParams(query)}`, { headers, signal });
    return [reply.status, await reply.json()];
  } catch {
    return [0, {}];
  }
}

export const stateAfter = (status) => ({ 200: "live", 400: "missing", 404: "missing" })[status] ?? "lost";
