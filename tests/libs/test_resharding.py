from contextlib import closing
from itertools import islice

import pytest

from tests.harness import Suite
from tests.harness.activities import Fair
from tests.harness.forking import windfall
from tests.harness.packets import crowd, grab_all, send
from tests.scenario.rebates import DELIVERED, Promotion, credit
from windfall.credit.tables import entries, schema
from windfall.settings import CannotStart
from windfall.store import Store, resharding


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

    with Suite(two) as suite:
        fair, promotion, users = Fair(suite), Promotion(suite), crowd(suite, 24)
        fair.put(free_per_day=1, draw_cap=40)
        promotion.put(credit(10))
        suite.client.credit.put_budget(budget={"campaign": promotion.id, "total": 300})
        packet = send(suite, 1000, 100)
        before = play(suite, users)
        suite.wait_for_events()
        ledger = sorted(suite.rows(entries))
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
        rewards, _, _ = play(suite, [f"late-{n}" for n in range(16)])
        assert sum(reply.rewards[0].state == DELIVERED for reply in rewards) == 6  # the budget still binds
        assert fair.api.get_activity(activity_id=fair.id).draw_cap_left == 0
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
