// The address's fragment holds the page's state, as in #screen=wheel&lang=zh. A browser never sends it to a server.

export const fragment = () => new URLSearchParams(location.hash.slice(1));

export function linkTo(name, value) {
  const changed = fragment();
  changed.set(name, value);
  return `#${changed}`;
}

// Moves a token out of the address, so that a link which the player shares doesn't carry it. Says if it did.
export function takeToken() {
  const rest = fragment();
  if (!rest.has("token")) return false;
  sessionStorage.setItem("player-token", rest.get("token"));
  rest.delete("token");
  history.replaceState(null, "", `#${rest}`);
  return true;
}

// An app that embeds the page defines windfallToken(). It is asked before each call, so it can renew the token.
export const getToken = async () => (await window.windfallToken?.()) ?? sessionStorage.getItem("player-token");
