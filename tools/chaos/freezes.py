"""Who is frozen, as far as the callers have been told, and the answers that contradict it."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from windfall.errors import UserFrozen, WindfallError

# A user goes round these stages. In the two between, a call may get either answer.
FREE, FREEZING, FROZEN, UNFREEZING = STAGES = range(4)
# The RPCs that a freeze refuses, and the fields that tell a new request from a repeat. The first is the user.
REFUSED = {
    "redpacket.Grab": ("user_id", "packet_id"),
    "redpacket.Send": ("sender_id", "request_id"),
    "activity.Draw": ("user_id", "request_id"),
    "activity.Exchange": ("user_id", "request_id"),
    "activity.Redeem": ("user_id", "request_id"),
    "rebate.CheckIn": ("user_id",),
    "credit.Spend": ("user_id", "request_id"),
    "award.ClaimWin": ("user_id", "request_id"),
    "award.ShipWin": ("user_id", "request_id"),
}


class Watch(NamedTuple):
    """A request, and how many steps its user had taken round the stages."""

    rpc: str
    user: str
    steps_when_sent: int
    steps_when_new: int  # when it was first sent, if this is a repeat


class Freezes:
    def __init__(self) -> None:
        self.refusals = 0
        self.contradictions: list[object] = []
        self._steps: Counter[str] = Counter()  # by user
        self._steps_when_new: dict[tuple[str, ...], int] = {}  # by request

    def advance(self, users: list[str]) -> None:
        """Call it before each freeze and unfreeze is sent, and again once that has its answer."""
        self._steps.update(users)

    def watch(self, rpc: str, request: Mapping[str, Any]) -> Watch | None:
        if rpc not in REFUSED or request.get("correct"):  # a parcel that has left is not held
            return None
        user, *others = (request[field] for field in REFUSED[rpc])
        steps = self._steps[user]
        return Watch(rpc, user, steps, self._steps_when_new.setdefault((rpc, user, *others), steps))

    def judge(self, watch: Watch | None, answer: Any) -> None:
        if watch is None:
            return
        steps = self._steps[watch.user]
        if isinstance(answer, UserFrozen):
            self.refusals += 1
            if steps == watch.steps_when_sent and steps % len(STAGES) == FREE:
                self.contradictions.append(f"{watch.rpc} refused {watch.user}, who was not frozen")
        elif steps == watch.steps_when_new and steps % len(STAGES) == FROZEN and _had_effect(watch, answer):
            self.contradictions.append(f"{watch.rpc} served {watch.user}, who was frozen")


def _had_effect(watch: Watch, answer: Any) -> bool:
    return not isinstance(answer, WindfallError) and (watch.rpc != "redpacket.Grab" or answer.amount > 0)
