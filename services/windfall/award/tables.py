"""Award's tables. Lock an award's row to change its codes, and a win's row to add an action,
a void or a restock to it. Lock a user's row in `frozen_users` before their wins."""

from typing import Any, Literal, NamedTuple

from yarl import URL

from windfall.api.award.v1.award_pb2 import Award
from windfall.award.domain.remedies import Grant, Restock, Void
from windfall.award.domain.wins import Win
from windfall.store import Schema
from windfall.store.archives import archive_table
from windfall.store.catalog import Catalog
from windfall.store.freezes import FrozenUsers
from windfall.values import Micros

Verb = Literal["claim", "ship", "retry", "compensate", "void"]
CodeVerb = Literal["withdraw", "restore"]

# A withdrawn code's `draw_id`. No draw's id can start with a space. To release 0.1.0 the code looks given, so
# a replica that has not been upgraded yet leaves it alone.
WITHDRAWN = " withdrawn"


class Code(NamedTuple):
    award_id: str
    code: str
    position: int
    draw_id: str = ""  # empty while it is free, and WITHDRAWN while it is withdrawn
    updated_at: Micros = 0  # when `draw_id` last changed; release 0.1.0 does not set it


class CodeChange(NamedTuple):
    """The record that a code was withdrawn, or put back."""

    award_id: str
    position: int
    id: str
    verb: CodeVerb
    origin: str
    created_at: Micros


class Allotment(NamedTuple):
    """The code given to a win. Calling it off empties `code` and keeps the row, so it never gets one."""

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


class WinBlock(NamedTuple):
    """Archived wins. A reshard leaves a block where it is, as nothing looks a user up in it."""

    campaign: str
    id: str
    first_drawn_at: Micros
    last_drawn_at: Micros
    body: bytes


def _hide_webhook_secrets(award: dict[str, Any]) -> None:
    """A webhook's path, query and metadata can each hold a key."""
    if webhook := award.get("webhook"):
        webhook["url"] = f"{URL(webhook['url']).origin()}/(hidden)"
        if "metadata" in webhook:
            webhook["metadata"] = dict.fromkeys(webhook["metadata"], "(hidden)")


schema = Schema("windfall.award")

# Sorting needs all three: the draws of one request share a time, and draw numbers repeat across activities.
DRAW_ORDER = ("drawn_at", "draw_number", "draw_id")
BY_POOL_AND_DRAW = ("award_id", "draw_id", "position")
BY_STATE_AND_AWARD = ("state", "award_id", "updated_at")

awards = Catalog(schema, "awards", Award, hide_secrets=_hide_webhook_secrets)
codes = schema.catalog(
    "codes",
    Code,
    key=("award_id", "code"),
    unique=[("award_id", "position")],
    indexes=[BY_POOL_AND_DRAW, ("updated_at",)],
)
code_changes = schema.catalog(
    "code_changes", CodeChange, key=("award_id", "position", "id"), indexes=[("created_at",)]
)
allotments = schema.catalog("allotments", Allotment, key=("draw_id",))

wins = schema.split(
    "wins",
    Win,
    key=("user_id", "draw_id"),
    text=("title", "last_error", "tracking", "lost_tracking"),
    indexes=[
        ("user_id", *DRAW_ORDER),
        ("due_at",),
        BY_STATE_AND_AWARD,
        ("state", *DRAW_ORDER),
        ("updated_at", "state", "drawn_at"),
    ],
)
actions = schema.shard(
    "actions", Action, key=("user_id", "origin", "verb", "request_id"), indexes=[("created_at",)]
)
_BY_SAGA = [("tried_at",), ("created_at",)]
voids = schema.shard(
    "voids", Void, key=("user_id", "draw_id"), indexes=[*_BY_SAGA, ("previous_state", "previous_update")]
)
restocks = schema.shard("restocks", Restock, key=("user_id", "draw_id"), indexes=_BY_SAGA)
grants = schema.shard(
    "grants", Grant, key=("user_id", "origin", "request_id"), text=("title",), indexes=[("created_at",)]
)
frozen_users = FrozenUsers(schema)
archives = archive_table(schema)
win_blocks = schema.everywhere(
    "win_blocks", WinBlock, key=("campaign", "id"), indexes=[("last_drawn_at", "first_drawn_at")]
)
