"""What the statement counts of past rewards and takebacks, by campaign."""

from collections.abc import Iterator

import sqlalchemy as sa

from windfall.rebate.tables import rewards, takebacks
from windfall.store import View
from windfall.summaries import Summary, Tally, TallyScope, Timeline

_REWARDS = Timeline(rewards, "created_at")
_TAKEBACKS = Timeline(takebacks, "created_at")


def _tally_rewards(view: View, scope: TallyScope) -> Iterator[Tally]:
    return _tally_credit(view, scope, rewards.c.award_id == "")


def _tally_awards(view: View, scope: TallyScope) -> Iterator[Tally]:
    """These are apart, because the ledger pays them as prizes."""
    return _tally_credit(view, scope, rewards.c.award_id != "")


def _tally_credit(view: View, scope: TallyScope, which: sa.ColumnElement[bool]) -> Iterator[Tally]:
    row = rewards.c
    return _REWARDS.tally(
        view, scope, row.unit != "", which, owner=row.campaign, amount=row.amount, by=(row.unit, row.state)
    )


def _tally_shortfalls(view: View, scope: TallyScope) -> Iterator[Tally]:
    row = takebacks.c
    return _TAKEBACKS.tally(
        view, scope, row.unit != "", owner=row.campaign, amount=row.shortfall, by=[row.unit]
    )


SUMMARIES = (
    Summary("rewards", _REWARDS, _tally_rewards),
    Summary("rewarded awards", _REWARDS, _tally_awards),
    Summary("shortfall", _TAKEBACKS, _tally_shortfalls),
)
