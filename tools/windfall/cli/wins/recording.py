"""Records the shipment that one row of a sheet describes, or says why not."""

from dataclasses import dataclass
from enum import StrEnum

from windfall.api.award.v1 import award_pb2 as pb
from windfall.cli.output import enum_word
from windfall.cli.spreadsheet.sheet import quoted
from windfall.cli.wins.parcels import Parcel
from windfall.cli.wins.requests import IdFor
from windfall.client import Client
from windfall.errors import NotFound, UserFrozen, WrongWinState


class Outcome(StrEnum):
    SHIPPED = "shipped"
    CORRECTED = "corrected"
    ALREADY_SHIPPED = "already_shipped"
    NO_TRACKING = "no_tracking"
    LOST = "lost"
    DUPLICATE = "duplicate"
    DIFFERS = "differs"
    ADDRESS_CHANGED = "address_changed"
    HELD = "held"
    VOIDED = "voided"
    NOT_CLAIMED = "not_claimed"
    UNKNOWN = "unknown"
    CONFLICT = "conflict"
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class RowResult:
    row: int
    user_id: str
    draw_id: str
    tracking: str
    outcome: Outcome
    failed: bool
    message: str


Verdict = tuple[Outcome, str]

_FINE = {Outcome.SHIPPED, Outcome.CORRECTED, Outcome.ALREADY_SHIPPED, Outcome.LOST, Outcome.DUPLICATE}
_ALWAYS_FAULTS = {Outcome.UNKNOWN, Outcome.UNREADABLE}
_HELD = Outcome.HELD, "held, as the user is frozen"
_LOST = Outcome.LOST, "this parcel was lost, and the win waits to be sent again with a new number"


@dataclass(frozen=True)
class Recorder:
    client: Client
    id_for: IdFor
    reason: str
    correct: bool
    ignore_address: bool
    dry_run: bool

    def record(self, parcel: Parcel) -> RowResult:
        outcome, message = _fault_in_sheet(parcel) or self._record(parcel)
        # Until a parcel is sent, news of its win is a warning to the warehouse and no failure.
        failed = outcome in _ALWAYS_FAULTS or (bool(parcel.number) and outcome not in _FINE)
        return RowResult(
            parcel.row, parcel.user_id, parcel.draw_id, parcel.tracking, outcome, failed, message
        )

    def _record(self, parcel: Parcel) -> Verdict:
        try:
            win = self._read(parcel)
            return self._obstacle(parcel, win) or self._ship(parcel, win)
        except NotFound:
            return Outcome.UNKNOWN, "unknown: this user has no physical win with this draw id"
        except UserFrozen:
            return _HELD
        except WrongWinState as error:
            if error.metadata["state"] == "claimed":
                return _LOST
            # Someone changed it since it was read, perhaps with the same sheet.
            return self._obstacle(parcel, self._read(parcel)) or (Outcome.DIFFERS, error.message)

    def _read(self, parcel: Parcel) -> pb.Win:
        win = self.client.award.get_win(user_id=parcel.user_id, draw_id=parcel.draw_id).win
        if win.kind != pb.AWARD_KIND_PHYSICAL:
            raise NotFound(kind="physical win", id=win.draw_id)
        return win

    def _obstacle(self, parcel: Parcel, win: pb.Win) -> Verdict | None:
        if win.state == pb.WIN_STATE_DELIVERED:
            recorded = quoted(win.tracking) if win.tracking else "no tracking"
            if not parcel.number or parcel.has_tracking(win.tracking):
                return Outcome.ALREADY_SHIPPED, f"already shipped, with {recorded}"
            if self.correct:
                return None
            differs = f"{quoted(parcel.tracking)} differs: it was shipped with {recorded}"
            return Outcome.DIFFERS, f"{differs}. --correct replaces that"
        if win.state == pb.WIN_STATE_VOIDED:
            return Outcome.VOIDED, "voided, so it is not to be sent"
        if win.state != pb.WIN_STATE_CLAIMED:
            return Outcome.NOT_CLAIMED, f"{enum_word(pb.WinState, win.state)}, so it is not to be sent"
        if win.held:
            return _HELD
        if not self.ignore_address and (lines := parcel.changed_lines(win.address)):
            changed = f"the address has changed since the sheet was saved ({', '.join(lines)})"
            advice = "--ignore-address records it anyway" if parcel.number else "Save the sheet again"
            return Outcome.ADDRESS_CHANGED, f"{changed}. {advice}"
        if not parcel.number:
            remark = f", only {quoted(parcel.remark)}" if parcel.remark else ""
            return Outcome.NO_TRACKING, f"no tracking yet{remark}"
        return None

    def _ship(self, parcel: Parcel, win: pb.Win) -> Verdict:
        corrects, tracking = win.state == pb.WIN_STATE_DELIVERED, parcel.tracking
        if not self.dry_run:
            now = self.client.award.ship_win(
                request_id=self.id_for(win.draw_id, tracking, corrects),
                user_id=win.user_id,
                draw_id=win.draw_id,
                tracking=tracking,
                correct=corrects,
                reason=self.reason,
            ).win
            # A run that repeats a --request-id changes nothing, and the win may have moved on.
            if now.state == pb.WIN_STATE_CLAIMED:
                return _LOST
            if now.tracking != tracking:
                return Outcome.DIFFERS, f"changed to {quoted(now.tracking)} since this --request-id was used"
        would = "would be " if self.dry_run else ""
        if corrects:
            return Outcome.CORRECTED, f"{would}corrected from {quoted(win.tracking)} to {quoted(tracking)}"
        return Outcome.SHIPPED, f"{would}shipped, with {quoted(tracking)}"


def _fault_in_sheet(parcel: Parcel) -> Verdict | None:
    if parcel.problem:
        return Outcome.UNREADABLE, parcel.problem
    if parcel.disagrees_with:
        return Outcome.CONFLICT, f"row {parcel.disagrees_with} has other tracking for the same win"
    if parcel.repeats:
        return Outcome.DUPLICATE, f"the same win as row {parcel.repeats}"
    return None
