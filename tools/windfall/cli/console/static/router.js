// Every view has its own address, /console/VIEW?PARAMETERS, and keeps there all that a link to it needs.

export function href(view, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  return `${view}?${query}`.replace(/\?$/, "");
}

export function here() {
  return {
    view: location.pathname.split("/").at(-1),
    parameters: Object.fromEntries(new URLSearchParams(location.search)),
  };
}

export function go(address, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  if (!replace) scrollTo(0, 0);
  refresh();
}

// Shows the present address again, from fresh data.
export const refresh = () => dispatchEvent(new Event("navigated"));

// A signal that aborts a slow read when its view is left, so that the gateway stops working on it.
export function untilLeft() {
  const controller = new AbortController();
  addEventListener("navigated", () => controller.abort(), { once: true });
  return controller.signal;
}

addEventListener("popstate", refresh);
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey || link?.target || link?.hash);
  if (!link || !isPlain || !link.href.startsWith(new URL(".", location.href).href)) return;
  event.preventDefault();
  go(link.href);
});
