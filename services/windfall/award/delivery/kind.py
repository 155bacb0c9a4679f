"""What a kind of delivery tells the rest of the service."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from windfall.api.award.v1.award_pb2 import Award
from windfall.audit import Fact
from windfall.award.domain.wins import Start, Win
from windfall.rpc import Fields
from windfall.runtime import App
from windfall.runtime.service import no_readings
from windfall.settings import Settings
from windfall.store import Database, View
from windfall.telemetry.metrics import Reading
from windfall.values import Micros


@dataclass(frozen=True)
class DeliveryKind:
    #: Its field in the `terms` oneof of the Award proto. Wins store this name, so it never changes.
    name: str
    #: Gives a win its first state, when it is recorded and again when an operator retries it.
    start: Start
    #: Checks the terms of an award that is being put, and fills in their defaults.
    normalise_award: Callable[[Fields, Settings, Collection[str]], None] = lambda award, settings, units: None
    #: Whether a win has an amount of credit, which is paid by the transaction that records the win.
    pays_credit: bool = False
    #: Whether an operator may compensate a pending win. Leave it off if a delivery could be in flight.
    #: With it, a pending win that is compensated or voided falls due, so that its worker can clean up.
    can_compensate_pending: bool = False
    #: Starts a delivered win's delivery again, for an operator, if the kind allows that.
    resend: Callable[[Win, Micros, Start], Win] | None = None
    #: When an operator retries a win, takes over those of the award's present terms that don't alter what is
    #: owed.
    refresh_terms: Callable[[Win, Award], Win] = lambda win, award: win
    #: Delivers pending wins as soon as they are recorded. A worker must resume what a crash interrupts.
    deliver_now: Callable[[App, list[Win]], Awaitable[object]] | None = None
    #: Each does one round of background work, and returns whether more is waiting.
    workers: Sequence[Callable[[App], Awaitable[bool]]] = ()
    #: The audit's facts about the kind's own tables in one database.
    audit_tables: Callable[[View], Iterable[Fact]] = lambda view: ()
    #: The audit's facts about one win of this kind, given the name of the win's row.
    audit_win: Callable[[Win, str], Iterable[Fact]] = lambda win, row: ()
    #: The values of the kind's gauges in one database.
    readings: Callable[[Database], Awaitable[Iterable[Reading]]] = no_readings
