"""What operators have asked to be done to a user in every service."""

from typing import Literal, NamedTuple

from windfall.values import Micros

FreezeOperation = Literal["freeze", "unfreeze"]


class FreezeRequest(NamedTuple):
    """One user's part of a FreezeUsers or an UnfreezeUsers."""

    user_id: str
    origin: str
    operation: FreezeOperation
    request_id: str
    digest: int
    changes: int  # how often the user had been frozen or unfrozen once this was stored
    changed: bool  # False if the user was in the wanted state already
    actor: str
    reason: str
    created_at: Micros
    tried_at: Micros | None  # None once every service has heard


class Erasure(NamedTuple):
    user_id: str
    origin: str
    request_id: str
    digest: int
    created_at: Micros
    tried_at: Micros | None  # None once every service has removed the data
    services_left: str  # with spaces between. One that is done is not asked again, as it may have newer data.
