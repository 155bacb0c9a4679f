"""Physical awards. The winner claims one with an address before its deadline, and it is then shipped."""

from collections.abc import Collection

from windfall.api.award.v1.award_pb2 import Award
from windfall.award.delivery.holding import lock_wins, park_if_held
from windfall.award.delivery.kind import DeliveryKind
from windfall.award.delivery.restocking import order_restock, return_unit
from windfall.award.domain.wins import Win, WinState
from windfall.award.tables import restocks, wins
from windfall.award.wins.record import save_win
from windfall.concurrency import finish_all
from windfall.errors import unwrap
from windfall.rpc import Fields
from windfall.runtime import App
from windfall.runtime.sweep import sweep
from windfall.settings import Settings
from windfall.store import Database, Key, Tx, metric_label
from windfall.values import DAY, SECOND, Micros

DEFAULT_CLAIM_WITHIN = 30 * DAY
MAX_CLAIM_WITHIN = 3650 * DAY


def normalise_award(award: Fields, settings: Settings, units: Collection[str]) -> None:
    within = award.nested("physical").duration("claim_within", SECOND, MAX_CLAIM_WITHIN)
    award.message.physical.claim_within.FromMicroseconds(within or DEFAULT_CLAIM_WITHIN)


def wait_for_claim(win: Win, now: Micros) -> Win:
    within = Award.FromString(win.terms).physical.claim_within.ToMicroseconds()
    return win.with_state(WinState.UNCLAIMED, now, due_at=now + within)._replace(claim_within=within)


async def expire_unclaimed(app: App) -> bool:
    """The worker that expires wins which nobody claimed in time."""

    async def expire(shard: Database, due: list[Win]) -> None:
        keys = list(map(wins.key_of, due))
        for outcome in await shard.write_all(_expire_wins, keys, critical=True):
            unwrap(outcome)
        await finish_all(return_unit(app, each) for each in await shard.get_all(restocks, keys) if each)

    return await sweep(app.store, wins, wins.c.due_at, app.clock(), expire, kind=KIND.name)


@metric_label("expire")
def _expire_wins(tx: Tx, keys: list[Key]) -> list[Win]:
    lock_wins(tx, keys)
    return [_expire_win(tx, tx.one(wins, key)) for key in keys]


def _expire_win(tx: Tx, win: Win) -> Win:
    expired = win.expire_if_overdue(tx.now)
    if expired == win or park_if_held(tx, win):
        return win
    if Award.FromString(win.terms).physical.restock_expired and not win.unanswered:  # or its unit has left
        order_restock(tx, win)
    return save_win(tx, expired)


KIND = DeliveryKind(
    "physical",
    start=wait_for_claim,
    normalise_award=normalise_award,
    resend=Win.resend_parcel,
    workers=[expire_unclaimed],
)
