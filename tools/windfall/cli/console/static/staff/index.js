import { deadLettersView, deadLetterView } from "./dead-letters.js";
import { liabilityView, statementView } from "./finance.js";
import { frozenView } from "./freezing.js";
import { logView } from "./log.js";
import { shippingView } from "./shipping.js";
import { togglesView, toggleView } from "./toggles.js";
import { userView } from "./user.js";
import { usersView } from "./users.js";

const group = (first, ...others) => [{ ...first, startsGroup: true }, ...others];

export const VIEWS = [
  ...group(usersView, userView, frozenView, shippingView),
  ...group(statementView, liabilityView),
  ...group(togglesView, toggleView, deadLettersView, deadLetterView, logView),
];
