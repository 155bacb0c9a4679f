// The connection to an activity's live wins, which comes back by itself.

const LONGEST_PAUSE_MS = 10_000;
const SILENCE_MS = 50_000; // the server says something at least every 20 seconds

// Calls `onChange` with the feed's state ("live", "incomplete" or "lost"), the wins that have arrived, and the
// ids of those that must no longer be shown.
export function watchWins(activity, onChange, failures = 0) {
  const address = new URL(`api/wins?${new URLSearchParams({ activity, blacklisted: "hide" })}`, location.href);
  address.protocol = address.protocol.replace("http", "ws");
  const socket = new WebSocket(address);
  let timer = setTimeout(lose, SILENCE_MS);
  let state = "";

  function reconnect() {
    clearTimeout(timer);
    socket.onclose = socket.onmessage = null;
    socket.close();
    // At random, so that a restarted server doesn't get all its viewers back at once.
    const pauseMs = Math.min(500 * 2 ** failures, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
    setTimeout(watchWins, pauseMs, activity, onChange, failures + 1);
  }

  function lose() {
    reconnect();
    onChange("lost", [], []);
  }

  socket.onclose = lose;
  socket.onmessage = (message) => {
    const { wins, incomplete, removed_ids: removedIds = [] } = JSON.parse(message.data);
    if (state !== "incomplete") {
      [state, failures] = [incomplete ? "incomplete" : "live", 0];
      clearTimeout(timer);
      // Only a new connection makes the server look for the earlier wins again.
      timer = incomplete ? setTimeout(reconnect, LONGEST_PAUSE_MS) : setTimeout(lose, SILENCE_MS);
    }
    onChange(state, wins, removedIds);
  };
}
