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

let [mayLeave, shownAddress] = [() => true, location.href];

// For a view with unsaved work. `ask` says whether to leave it, and is forgotten when another view is shown.
export const beforeLeaving = (ask) => (mayLeave = ask);

export function go(address, { replace = false } = {}) {
  if (!mayLeave()) return;
  history[replace ? "replaceState" : "pushState"](null, "", address);
  if (!replace) scrollTo(0, 0);
  refresh();
}

// Shows the present address again, from fresh data.
export function refresh() {
  [mayLeave, shownAddress] = [() => true, location.href];
  dispatchEvent(new Event("navigated"));
}

// Back can't be refused, so staying puts the address back.
addEventListener("popstate", () => (mayLeave() ? refresh() : history.pushState(null, "", shownAddress)));
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey || link?.target || link?.hash);
  if (!link || !isPlain || !link.href.startsWith(new URL(".", location.href).href)) return;
  event.preventDefault();
  go(link.href);
});
