"""Shipping by sheet, correcting tracking, sending a lost parcel again, and the fulfilment role."""

import csv
import json

import pytest
from openpyxl import load_workbook

from tests.conftest import SELDOM_POLLING, TEST_SETTINGS
from tests.harness import Suite
from tests.harness.activities import Fair
from tests.harness.forking import windfall
from tests.harness.workbooks import saved_rows
from windfall.api.award.v1 import award_pb2 as pb
from windfall.cli.repeating import Writes
from windfall.cli.wins import requests
from windfall.errors import NotFound, PermissionDenied, RequestIdReused, WrongWinState
from windfall.settings import Settings
from windfall.tokens import Keys

HOME = pb.Address(recipient="=A1", street="东路 1 号", phone="013800138000")
MOVED = pb.Address(recipient="=A1", street="西路 2 号", phone="013800138000")


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    settings = TEST_SETTINGS | SELDOM_POLLING | {"jwt_secrets": ["k" * 32]}
    with Suite(Settings(data=tmp_path_factory.mktemp("data"), **settings)) as suite:
        yield suite
        suite.assert_clean_audit()


class Warehouse:
    """A campaign of lamps, whose commands run with only the fulfilment role."""

    def __init__(self, suite):
        self.suite, self.api, self.fair = suite, suite.client.award, Fair(suite)
        self.fair.only_lamps()

    def claimed(self):
        win = self.fair.win()
        self.api.claim_win(**win, address=HOME)
        return win

    def tracking(self, win):
        return self.api.get_win(**win).win.tracking

    def run(self, *arguments, by="mei", exits=0):
        env = {"WINDFALL_TOKEN": Keys(self.suite.settings).sign(by, {"fulfilment"}, 3600)}
        return windfall("wins", *arguments, "--target", self.suite.target, env=env, exits=exits)

    def to_ship(self, *options):
        return self.run("list", "claimed", "--campaign", self.fair.id, *options)

    def outcomes(self, path, *options, **how):
        said = self.run("ship", "--from", path, "--json", *options, **how)
        return [row["outcome"] for row in json.JSONDecoder().raw_decode(said)[0]["rows"]]


def test_tracking_is_corrected_only_on_purpose(suite):
    house = Warehouse(suite)
    api, win = house.api, house.claimed()
    shipped = api.ship_win(**win, tracking="A", correct=True).win
    with pytest.raises(WrongWinState):
        api.ship_win(**win, tracking="B")
    corrected = api.ship_win(**win, tracking="B", correct=True, request_id="fix").win
    assert (corrected.state, corrected.tracking) == (shipped.state, "B")
    api.ship_win(**win, tracking="A", correct=True)
    assert api.ship_win(**win, tracking="B", correct=True, request_id="fix").replayed
    assert house.tracking(win) == "A"
    with pytest.raises(RequestIdReused):
        api.ship_win(**win, tracking="B", request_id="fix")
    with pytest.raises(WrongWinState):
        api.ship_win(**Fair(suite).win(), tracking="A", correct=True)  # credit, which is delivered too


def test_a_lost_parcel_is_sent_again_with_another_number(suite):
    house = Warehouse(suite)
    api, win = house.api, house.claimed()
    api.ship_win(**win, tracking="A")
    with pytest.raises(WrongWinState):
        api.retry_delivery(**win)
    again = api.retry_delivery(**win, resend=True, request_id="lost").win
    assert (again.state, again.tracking, again.address) == (pb.WIN_STATE_CLAIMED, "", HOME)
    with pytest.raises(WrongWinState):
        api.ship_win(**win, tracking="A")
    api.ship_win(**win, tracking="B")
    assert api.retry_delivery(**win, resend=True, request_id="lost").win.tracking == "B"


def test_the_fulfilment_role_ships_parcels_and_does_nothing_else(guarded):
    house, client = Warehouse(guarded), guarded.client_of("warehouse", roles=["fulfilment"])
    api, win, credit = client.award, house.claimed(), Fair(guarded).win()
    [listed] = api.list_deliveries(state=pb.WIN_STATE_CLAIMED, campaign=house.fair.id)
    assert listed.address == api.get_win(**win).win.address == HOME
    api.ship_win(**win, tracking="A")
    api.ship_win(**win, tracking="B", correct=True)
    assert api.retry_delivery(**win, resend=True).win.state == pb.WIN_STATE_CLAIMED
    for refusal, call in [
        (NotFound, lambda: api.get_win(**credit)),
        (NotFound, lambda: api.ship_win(**credit, correct=True)),
        (NotFound, lambda: api.retry_delivery(**credit, resend=True)),
        (WrongWinState, lambda: api.retry_delivery(**win, resend=True)),
        (PermissionDenied, lambda: api.retry_delivery(**win)),
        (PermissionDenied, lambda: list(api.list_deliveries(state=pb.WIN_STATE_UNCLAIMED))),
        (PermissionDenied, lambda: list(api.list_wins(user_id=win["user_id"]))),
        (PermissionDenied, lambda: api.claim_win(**win, address=MOVED)),
        (PermissionDenied, lambda: api.compensate_win(**win, amount=1)),
        (PermissionDenied, lambda: api.void_win(**win, reason="x")),
        (PermissionDenied, lambda: client.credit.get_balance(user_id=win["user_id"])),
        (PermissionDenied, lambda: client.credit.unfreeze_users(user_ids=["ann"], reason="x")),
    ]:
        with pytest.raises(refusal):
            call()


def test_each_row_of_a_sheet_is_reported_and_a_second_run_changes_nothing(guarded, tmp_path):
    house, path = Warehouse(guarded), tmp_path / "parcels.xlsx"
    sent, _, _, held, voided, moved, paid, twice = wins = [house.claimed() for _ in range(8)]
    house.to_ship("--xlsx", path)
    blanks = [row[name] for row in saved_rows(path) for name in ("carrier", "tracking")]
    assert {(cell.value, cell.number_format) for cell in blanks} == {(None, "@")}

    book = load_workbook(path)
    sheet, last = book.active, book.active.max_column
    for row, number in enumerate([771234567890123, None, 1.23e17, "S4", "S5", "S6", "S7", "S8"], 2):
        sheet.cell(row, last - 1, "顺丰")
        sheet.cell(row, last, number)
    for win, number in ((twice, "S9"), (sent, "771234567890123"), (sent | {"draw_id": "mistyped"}, "S10")):
        sheet.append([*win.values(), *[None] * (last - 4), "顺丰", number])
    book.save(path)
    guarded.client.credit.freeze_users(user_ids=[held["user_id"]], reason="bot")
    house.api.void_win(**voided, reason="bot")
    house.api.claim_win(**moved, address=MOVED)
    house.api.compensate_win(**paid, amount=1)
    assert held["draw_id"] not in house.to_ship() and held["draw_id"] in house.to_ship("--held")

    rest = ["no_tracking", "unreadable", "held", "voided", "address_changed", "not_claimed"]
    rest += ["conflict", "conflict", "duplicate", "unknown"]
    assert house.outcomes(path, "--dry-run", exits=1) == ["shipped", *rest]
    assert house.tracking(sent) == ""
    assert house.outcomes(path, exits=1) == ["shipped", *rest]
    assert house.outcomes(path, by="wei", exits=1) == ["already_shipped", *rest]
    assert list(map(house.tracking, wins)) == ["顺丰 771234567890123", *[""] * 7]
    said = house.run("ship", "--from", path, "--ignore-address", exits=1)
    assert f"Row 7, {moved['user_id']} {moved['draw_id']}: shipped, with '顺丰 S6'." in said


def test_a_sheet_corrects_tracking_back_and_forth_and_never_ships_a_lost_parcel(guarded, tmp_path):
    house = Warehouse(guarded)
    win = house.claimed()
    [row] = csv.DictReader(house.to_ship("--csv").splitlines())
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    for path, number in ((first, "A1"), (second, "B2")):
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([row, (row | {"carrier": "SF", "tracking": number}).values()])

    assert house.outcomes(first, "--request-id", "monday") == ["shipped"]
    assert house.outcomes(second, exits=1) == ["differs"]
    for path, tracking in [(second, "SF B2"), (first, "SF A1")] * 2:
        assert (house.outcomes(path, "--correct"), house.tracking(win)) == (["corrected"], tracking)
    assert "is claimed" in house.run("resend", *win.values(), "--reason", "lost")
    assert house.outcomes(first, by="wei") == house.outcomes(first, "--request-id", "monday") == ["lost"]
    assert house.outcomes(second) == ["shipped"]
    house.run("ship", *win.values(), "--correct", "--carrier", "EMS", "--tracking", "C3")
    assert house.tracking(win) == "EMS C3"


def test_an_interrupted_run_is_repeated_with_its_own_id_and_not_its_last_calls(monkeypatch):
    monkeypatch.setattr(requests, "writes", writes := Writes())
    with (
        pytest.raises(KeyboardInterrupt),
        requests.request_ids("run") as id_for,
        writes.sending(pb.ShipWinRequest(request_id=id_for("draw"))),
    ):
        raise KeyboardInterrupt
    assert writes.repeat_command(["wins", "ship"]) == "windfall wins ship --request-id run"
