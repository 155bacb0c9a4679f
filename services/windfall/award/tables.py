"""Award's tables. Lock an award's row to change its codes, and a win's row to add an action to it."""

from typing import Literal, NamedTuple

from windfall.api.award.v1.award_pb2 import Award
from windfall.award.domain.wins import Win
from windfall.store import Schema
from windfall.store.catalog import Catalog
from windfall.values import Micros

Verb = Literal["claim", "ship", "retry", "compensate"]


class Code(NamedTuple):
    award_id: str
    code: str
    position: int
    draw_id: str = ""  # empty while it is free


class Allotment(NamedTuple):
    """The code given to a win. Compensation empties `code` and keeps the row, so the win never gets one."""

    draw_id: str
    award_id: str
    code: str


class Action(NamedTuple):
    """A caller's request that changed a win, stored under its idempotency key."""

    user_id: str
    origin: str
    verb: Verb
    request_id: str
    digest: int
    draw_id: str
    created_at: Micros


schema = Schema("windfall.award")

# Sorting needs all three: the draws of one request share a time, and draw numbers repeat across activities.
DRAW_ORDER = ("drawn_at", "draw_number", "draw_id")

awards = Catalog(schema, "awards", Award)
codes = schema.catalog(
    "codes",
    Code,
    key=("award_id", "code"),
    unique=[("award_id", "position")],
    indexes=[("award_id", "draw_id", "position")],
)
allotments = schema.catalog("allotments", Allotment, key=("draw_id",))

wins = schema.split(
    "wins",
    Win,
    key=("user_id", "draw_id"),
    text=("title", "last_error", "tracking"),
    indexes=[("user_id", *DRAW_ORDER), ("due_at",), ("state", "award_id", "updated_at")],
)
actions = schema.shard("actions", Action, key=("user_id", "origin", "verb", "request_id"))
