// One line of a timeline.

import { h } from "../dom.js";
import { time } from "./parts.js";

// `kind` chooses its dot's colour. Each of the `notes` is a sentence, and `source` says where it came from.
export function timelineEvent({ kind, when, title, aside, notes = [], source = [], actions = [] }) {
  return h(
    `li.event.${kind}`,
    h("header", h("strong", title), aside),
    notes.map((note) => note && h("p", note)),
    h(
      "footer",
      time(when),
      [...new Set(source)].map((each) => each && h("span", each)),
    ),
    actions.some(Boolean) && h(".actions", actions),
  );
}
