"""Erasing a user's personal data, giving them all of it, and letting addresses lapse."""

from contextlib import closing

import pytest

from tests.conftest import TEST_SETTINGS
from tests.harness import Suite
from tests.harness.activities import Fair
from tests.harness.lottery import Tombola
from tests.harness.operating import ADDRESS, claimed_win, command, freeze, get_win, logged, recover
from tests.harness.receiver import Answer
from tests.harness.shop import Stall
from windfall.api.award.v1 import award_pb2 as pb
from windfall.api.events.v1.events_pb2 import Envelope
from windfall.api.redpacket.v1.events_pb2 import PacketOpened
from windfall.credit.tables import erasures
from windfall.errors import InsufficientCredit, Unavailable
from windfall.events.consumer import _store_dead_letters
from windfall.query.feed.feeds import Feeds
from windfall.query.index import index_of
from windfall.redpacket.packets.messages import packet_opened_message
from windfall.redpacket.tables import packets
from windfall.settings import Settings
from windfall.store.schema import base


class Person:
    """A user who has left their own mark in every kind of free text."""

    def __init__(self, suite, receiver):
        self.suite, self.client, self.fair = suite, suite.client, Fair(suite, draws=3)
        self.id = self.fair.player()
        self.mark = f"private-{self.id}-text"
        self.fair.only_lamps()
        self.shipped, self.claimed = (
            {"user_id": self.id, "draw_id": each.draw_id} for each in self.fair.draw(self.id, 2).results
        )
        path = receiver.new_path()
        receiver.answers[path] = [Answer(200, self.mark.encode()), 200]
        self.fair.only(webhook={"url": f"http://{receiver.host}{path}", "success": {"equals": ["ok"]}})
        with suite.clock.stopped():
            hooked = {"user_id": self.id, "draw_id": self.fair.draw(self.id).results[0].draw_id}
            suite.wait_for_events()
            suite.work_until(lambda: self.mark in get_win(suite, hooked).last_error)
            self.client.award.void_win(**hooked, reason="so that it is not called again")
        self.packet = self.make_requests()[-1].packet
        self.client.award.ship_win(**self.shipped, tracking="SF 1")
        suite.wait_for_events()

    def make_requests(self):
        client, id, address = self.client, self.id, ADDRESS | {"phone": self.mark}
        return [
            client.award.claim_win(request_id="A", **self.shipped, address=address),
            client.award.claim_win(request_id="B", **self.claimed, address=address),
            client.credit.grant(request_id="G", user_id=id, amount=50, reason=self.mark),
            client.redpacket.send(request_id="S", sender_id=id, total=9, count=3, greeting=self.mark),
        ]

    def erase(self):
        return self.client.credit.erase_user(user_id=self.id, reason="they asked")

    def places(self):
        """The tables that hold the mark, and "search" if the index does."""
        self.suite.wait_for_events()
        found = {
            "search" for each in self.client.query.search_records(user_id=self.id) if self.mark in str(each)
        }
        for store in self.suite.auditor.stores.values():
            for database in store.databases:
                with database.snapshot() as view:
                    tables = {*base.tables, *store.schema.tables}
                    found |= {table.name for table in tables if self.mark in repr(view.select(table))}
        return found


@pytest.fixture
def person(suite, receiver):
    return Person(suite, receiver)


def test_nothing_is_left_and_no_old_request_or_event_brings_it_back(suite, client, person):
    opened = packet_opened_message(suite.rows(packets, id=person.packet.id)[0])
    letter = Envelope(id=person.id, type=PacketOpened.DESCRIPTOR.full_name, data=opened.SerializeToString())
    suite.run(suite.app("query").store.catalog.write(_store_dead_letters, (letter, f"bad {person.mark}")))
    assert person.places() >= {"wins", "entries", "packets", "dead_letters", "search"}
    assert "is erased" in command(suite, "erase", person.id, "--reason", "they asked")
    suite.work_until(
        lambda: person.places() == set()
    )  # the outbox keeps an event until it has been published

    assert all(each.replayed for each in person.make_requests())
    suite.emit("redpacket", person.id, opened)
    client.admin.replay_dead_letter(service="query", dead_letter_id=person.id, reason="mended")
    suite.work_until(lambda: person.places() == set())
    assert suite.balance(person.id) == 41
    assert [action for action, _, _ in logged(suite, user_id=person.id, actor="ops")] == ["erase user"]
    shipped, claimed = get_win(suite, person.shipped), get_win(suite, person.claimed)
    assert (shipped.state, shipped.tracking) == (pb.WIN_STATE_DELIVERED, "")
    assert claimed.state == pb.WIN_STATE_UNCLAIMED
    assert client.award.claim_win(**person.claimed, address=ADDRESS).win.address.phone == ADDRESS["phone"]


def test_they_leave_the_feed_and_others_keep_their_place_and_their_address(suite, client):
    fair = Fair(suite)
    fair.only_lamps()
    theirs, others = claimed_win(fair), claimed_win(fair)

    def shown():
        with closing(client.query.watch_wins(activity_id=fair.id)) as stream:
            return [win.draw_id for win in next(stream).wins]

    assert len(shown()) == 2
    client.credit.erase_user(user_id=theirs["user_id"], reason="they asked")
    suite.work_until(lambda: all(shown() == [others["draw_id"]] for _ in suite.nodes))
    restarted = suite.run(Feeds(suite.app("query")).open(fair.id))
    assert [win.id for win in restarted._recent] == [others["draw_id"]]
    assert get_win(suite, others).address == pb.Address(**ADDRESS)


def test_an_erasure_reaches_a_service_that_was_down_with_no_further_call(suite, person):
    freeze(suite, person.id)
    with suite.faults.failing("EraseUserData"), pytest.raises(Unavailable):
        person.erase()
    assert "wins" in person.places()
    recover(suite, lambda: suite.rows(erasures, user_id=person.id)[0].tried_at is None)
    suite.work_until(lambda: person.places() == set())
    assert list(suite.client.credit.list_frozen_users(user_id=person.id))


def test_what_is_given_while_one_service_is_still_to_erase_is_kept(suite, client, person, monkeypatch):
    async def fail(*_):
        raise Unavailable

    with monkeypatch.context() as patch:
        for node in suite.nodes:
            patch.setattr(index_of(node.apps["query"]), "search", fail)
        with pytest.raises(Unavailable):
            person.erase()
        client.award.claim_win(**person.claimed, address=ADDRESS)
    recover(suite, lambda: suite.rows(erasures, user_id=person.id)[0].tried_at is None)
    assert get_win(suite, person.claimed).address == pb.Address(**ADDRESS)


def test_a_refused_packet_keeps_no_greeting(suite, client):
    user = suite.new()
    with pytest.raises(InsufficientCredit):
        client.redpacket.send(sender_id=user, total=9, count=3, greeting="call 013800138000")
    assert [packet.greeting for packet in suite.rows(packets, sender_id=user)] == [""]


def test_the_command_gives_everything_that_is_held(suite, client, person):
    for _ in range(11):  # more than the usual view shows
        client.credit.spend(user_id=person.id, amount=1)
    task = {"task": {"period": "PERIOD_EVER", "times": 2}, "rewards": [{"credit": {"amount": 1}}]}
    client.rebate.put_rebate(rebate={"id": person.id, "behavior": person.id, **task})
    client.rebate.check_in(user_id=person.id, behavior=person.id)
    Stall(suite, prices=[{"amount": 5}]).redeem(person.id)
    Tombola(suite).enter(person.id)
    suite.wait_for_events()
    client.strategy.update_blacklist(strategy_id=person.fair.id, add_user_ids=[person.id])
    freeze(suite, person.id)
    held = command(suite, "user", person.id, "--all", "--json", role="support")
    assert [name for name, value in held.items() if not value] == []
    assert (len(held["entries"]), len(held["draws"]), len(held["wins"])) == (14, 3, 4)
    assert [win["address"]["phone"] for win in held["wins"] if "address" in win] == [person.mark] * 2
    assert held["packets"][0]["greeting"] == held["entries"][-1]["reason"] == person.mark
    assert "needs --json" in command(suite, "user", person.id, "--all", exits=2)


@pytest.mark.parametrize("form", ["sqlite", "mysql"])
def test_an_address_lapses_after_shipping_and_only_then(form, tmp_path, request):
    changes = {"address_retention_days": 7}
    if form == "mysql":
        settings = request.getfixturevalue("real_settings")("lapsing", **changes)
    else:
        settings = Settings(data=tmp_path, **TEST_SETTINGS | changes)
    with Suite(settings) as suite:
        fair, api = Fair(suite), suite.client.award
        fair.only_lamps()
        early, late, resent, waiting, paid = wins = [claimed_win(fair) for _ in range(5)]
        api.ship_win(**early, tracking="SF 1"), api.ship_win(**resent), api.compensate_win(**paid, amount=1)
        suite.clock.advance(days=2)
        api.ship_win(**late), api.retry_delivery(**resent, resend=True)

        def kept():
            return [win for win in wins if get_win(suite, win).HasField("address")]

        suite.clock.advance(days=5, hours=1)
        suite.work_until(lambda: kept() == [late, resent, waiting])
        suite.clock.advance(days=2)
        suite.work_until(lambda: kept() == [resent, waiting])
        assert get_win(suite, early).tracking == "SF 1"
        assert api.retry_delivery(**early, resend=True).win.state == pb.WIN_STATE_UNCLAIMED
        suite.assert_clean_audit()
