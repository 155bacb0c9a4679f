"""The records of what operators have done about wins, beside the wins themselves."""

from typing import NamedTuple

from windfall.award.domain.wins import WinState
from windfall.values import Micros


class Void(NamedTuple):
    """A win was undone. Until `tried_at` is None, the credit that it paid is still to be taken back."""

    user_id: str
    draw_id: str
    campaign: str
    previous_state: WinState
    previous_update: Micros  # the win's `updated_at` before, at which a compensation is still counted
    unit: str
    due: int
    created_at: Micros
    tried_at: Micros | None
    recovered: int = 0
    expired: int = 0  # the part of `due` that was waived
    collect_shortfall: bool = False


class Restock(NamedTuple):
    """A win's unit goes back to stock and, if it was bought, its price to the buyer. Both have, once
    `tried_at` is None."""

    user_id: str
    draw_id: str
    created_at: Micros
    tried_at: Micros | None
    returned: bool = False  # it stays False if the draw took no stock


class Grant(NamedTuple):
    """A GrantAward request. It explains its win, as a draw explains any other."""

    user_id: str
    origin: str
    request_id: str
    digest: int
    draw_id: str
    campaign: str
    award_id: str
    title: str
    unit: str
    amount: int
    created_at: Micros
