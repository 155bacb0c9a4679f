from contextlib import closing
from datetime import timedelta
from functools import partial
from itertools import islice

import pytest

from tests.harness import Suite
from tests.harness.activities import Fair
from tests.harness.forking import windfall
from tests.harness.lottery import PRICE, Tombola
from tests.harness.packets import crowd, grab_all, send
from tests.harness.shop import Stall
from tests.scenario.rebates import DELIVERED, Promotion, credit
from windfall.cli import services
from windfall.credit.tables import entries, lots, schema
from windfall.errors import UserFrozen
from windfall.redpacket.domain.ids import slot_of_packet
from windfall.registry import NAMES
from windfall.settings import CannotStart
from windfall.store import Store, resharding


def log_of(suite):
    return [
        entry for name in NAMES for entry in suite.client.admin.list_log_entries(service=name, page_size=7)
    ]


def assert_frozen_everywhere(suite, fair, users):
    """A grab is judged in its packet's database, so each database is given a packet."""
    client, packets = suite.client, {}
    assert [each.user_id for each in client.credit.list_frozen_users(page_size=3)] == sorted(users)
    while len(packets) < suite.settings.databases:
        client.credit.grant(user_id="sender", amount=9)
        packet = client.redpacket.send(sender_id="sender", total=9, count=9).packet
        packets[suite.settings.topology.database(slot_of_packet(packet.id))] = packet
    for user in users:
        for attempt in (
            *(partial(client.redpacket.grab, packet_id=each.id) for each in packets.values()),
            partial(client.activity.draw, activity_id=fair.id),
            partial(client.credit.spend, amount=1),
            client.rebate.check_in,
        ):
            with pytest.raises(UserFrozen):
                attempt(user_id=user)


@pytest.mark.extra
def test_two_databases_become_four_through_a_failed_check_and_an_interruption(fresh, monkeypatch):
    two = fresh().model_copy(update={"databases": 2})
    four = two.model_copy(update={"databases": 4})
    env = {
        f"WINDFALL_{name.upper()}": str(getattr(two, name)) for name in ("namespace", "mysql_url", "tables")
    }
    command = ["reshard", "--databases", 4, *(["--data", two.data] if two.data else [])]

    def play(suite, users):
        """The same requests each time."""
        fair.suite, fair.api, promotion.suite, promotion.client = (
            suite,
            suite.client.activity,
            suite,
            suite.client,
        )
        rewards = [promotion.report(user, request_id="k") for user in users]
        return rewards, [fair.draw(user, request_id="k") for user in users], grab_all(suite, packet, users)

    def shop(suite):
        """And these. Each user pays with credit that expires, and keeps some of it."""
        for user in users:
            suite.client.credit.grant(request_id="k", user_id=user, amount=70, expire_time=next_year)
        redeem = partial(suite.client.activity.redeem, request_id="k", item_id=stall.id)
        return [redeem(user_id=user).order_id for user in users]

    def remedy(suite):
        """These too. Gives the wins that they void and grant."""
        award = suite.client.award
        voided = [
            award.void_win(user_id=user, draw_id=fair.draws(user)[0].result.draw_id, restock=True, **why)
            for user in cheats
        ]
        granted = [award.grant_award(user_id=user, award_id=fair.lamp, **why) for user in cheats]
        return [reply.win for reply in voided + granted]

    with Suite(two) as suite:
        fair, promotion, users = Fair(suite), Promotion(suite), crowd(suite, 24)
        fair.only_limited()
        fair.put(free_per_day=1, draw_cap=40)
        promotion.put(credit(10))
        suite.client.credit.put_budget(budget={"campaign": promotion.id, "total": 300})
        packet = send(suite, 1000, 100)
        before = play(suite, users)
        stall, next_year = Stall(suite, stock=24), suite.clock.now() + timedelta(days=365)
        orders = shop(suite)
        suite.wait_for_events()
        cheats, why = users[::3], {"request_id": "k", "reason": "a bot"}
        suite.client.credit.freeze_users(user_ids=cheats, **why)
        remedied = remedy(suite)
        suite.wait_for_events()
        ledger, held, log = sorted(suite.rows(entries)), sorted(suite.rows(lots)), log_of(suite)
        if not two.data:
            assert "stop every service" in windfall(*command, env=env, exits=2)

    monkeypatch.setattr(resharding, "ROWS_PER_CHUNK", 3)
    with closing(Store(four, schema)) as store:
        resharding.start_resharding(store)
        assert len(list(islice(resharding.reshard(store), 4))) == 4
        put = resharding._put_rows
        monkeypatch.setattr(
            resharding,
            "_put_rows",
            lambda tx, rows: put(tx, [(t, r._replace(amount=1) if t is entries else r) for t, r in rows]),
        )
        with pytest.raises(CannotStart, match="did not read back"):
            list(resharding.reshard(store))
    for settings in (two, four):
        with pytest.raises(CannotStart, match="half moved"):
            Suite(settings, names=["credit"])
    assert "Moved" in windfall(*command, env=env)
    assert "Moved 0 rows" in windfall(*command, env=env)

    with Suite(four, seed=10) as suite:
        assert sorted(suite.rows(entries)) == ledger
        assert all(
            shard.read_blocking(lambda view: view.count(entries))
            for shard in suite.auditor.stores["credit"].shards
        )
        for was, now in zip(before, play(suite, users), strict=True):
            for reply in was:
                reply.replayed = True
            assert was == now
        assert shop(suite) == orders and sorted(suite.rows(lots)) == held and len(held) == len(users)
        assert remedy(suite) == remedied and all(win.restocked or win.held for win in remedied)
        assert log_of(suite) == log and len(log) > 3 * len(cheats)
        assert_frozen_everywhere(suite, fair, cheats)
        suite.client.credit.unfreeze_users(user_ids=cheats, reason="not bots")
        assert len(log_of(suite)) == len(log) + len(cheats)
        rewards, _, _ = play(suite, [f"late-{n}" for n in range(16)])
        assert sum(reply.rewards[0].state == DELIVERED for reply in rewards) == 6  # the budget still binds
        assert fair.api.get_activity(activity_id=fair.id).draw_cap_left == 0
        for user, order in zip(users, orders, strict=True):
            suite.client.award.cancel_redemption(user_id=user, order_id=order, reason="asked")
            assert suite.client.credit.get_balance(user_id=user).next_expiry.amount == 70
        suite.assert_clean_audit()


def test_a_lottery_that_closed_before_resharding_is_drawn_after_it(fresh):
    two = fresh().model_copy(update={"databases": 2})
    with Suite(two) as suite:
        lottery = Tombola(suite, **PRICE)
        lottery.invite(12), lottery.enter(suite.user_with(10))
        closed = lottery.close()
        suite.wait_for_events()
    four = two.model_copy(update={"databases": 4})
    for service in services.load():
        with closing(Store(four, service.schema)) as store:
            resharding.start_resharding(store)
            list(resharding.reshard(store))
            resharding.finish_resharding(store)
    with Suite(four, seed=1) as suite:
        lottery.suite, lottery.api = suite, suite.client.activity
        assert (lottery.draw().entrants_digest, lottery.verified()) == (closed.entrants_digest, 3)
        suite.assert_clean_audit()


def test_a_row_that_changes_after_it_was_copied_is_not_deleted(fresh, monkeypatch):
    two = fresh().model_copy(update={"databases": 2})
    with (
        Suite(two, names=["credit"]) as suite,
        closing(Store(two.model_copy(update={"databases": 4}), schema)) as store,
    ):
        users = [suite.user_with(1) for _ in range(8)]
        monkeypatch.setattr(
            resharding, "_verify", lambda *_: [suite.client.credit.grant(user_id=u, amount=1) for u in users]
        )
        resharding.start_resharding(store)
        with pytest.raises(CannotStart, match="is being written to"):
            list(resharding.reshard(store))
        assert [suite.balance(user) for user in users] == [2] * 8
