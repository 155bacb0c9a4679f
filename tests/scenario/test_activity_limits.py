"""Free draws, daily and purchase limits, the draw cap, and pausing."""

from datetime import UTC
from zoneinfo import ZoneInfo

import pytest

from tests.harness import at_once, invalid
from tests.harness.activities import Fair
from windfall.activity.draws.cap import cap_key, cap_pool
from windfall.activity.tables import allowances, draw_caps, purchases
from windfall.allowances import pool
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.errors import ActivityNotOpen, InsufficientCredit, LimitExceeded, NotFound, QuotaExhausted
from windfall.store import View

SHANGHAI = ZoneInfo("Asia/Shanghai")


@pytest.fixture(autouse=True)
def morning(suite):
    suite.clock.jump_to(suite.clock.next("08:00", SHANGHAI))


def limit_reached(fair, user, count=1):
    with pytest.raises(QuotaExhausted) as refusal:
        fair.draw(user, count)
    return refusal.value.metadata["limit"], int(refusal.value.metadata["left"])


def draws_made(outcomes):
    assert all(isinstance(each, pb.DrawResponse | QuotaExhausted) for each in outcomes), outcomes
    return sum(len(each.results) for each in outcomes if isinstance(each, pb.DrawResponse))


def test_free_draws_need_no_sku_and_expire_with_the_day(suite):
    fair, user = Fair(suite), suite.new()
    fair.put(skus=[], free_per_day=3)
    assert draws_made(at_once(fair.draw, [user] * 10)) == 3
    midnight = fair.api.get_quota(user_id=user, activity_id=fair.id).day_end_time.ToDatetime(UTC)
    assert midnight == suite.clock.next("00:00", SHANGHAI)
    suite.clock.advance(days=5)
    assert (fair.quota(user).free_left, limit_reached(fair, user, 4)) == (3, ("total", 3))
    assert fair.draw(user).results[0].draw_number == 4


def test_the_daily_limit_counts_draws_of_every_kind(suite):
    fair = Fair(suite, draws=9)
    fair.put(free_per_day=1, daily_limit=3)
    user = fair.player()
    fair.draw(user, 2)
    assert (limit_reached(fair, user, 2), fair.quota(user).day_left) == (("daily_limit", 1), 1)
    suite.clock.advance(days=1)
    assert (fair.quota(user).day_left, fair.quota(user).lasting_left) == (3, 8)


def test_today_only_draws_are_used_first_and_expire(suite):
    fair = Fair(suite, draws=5)
    user = fair.player()
    fair.offer(draws=3, today_only=True)
    assert fair.grant(user).quota.total_left == 8
    fair.draw(user, 2)
    assert (fair.quota(user).today_only_left, fair.quota(user).lasting_left) == (1, 5)
    assert suite.breaches() == []
    suite.clock.advance(days=1)
    assert fair.quota(user).total_left == 5


def test_a_purchase_limit_counts_only_exchanges_that_stand(suite):
    fair, user = Fair(suite, price=5, purchase_limit=2), suite.new()
    with pytest.raises(InsufficientCredit):
        fair.exchange(user)
    fair.grant(user)
    suite.client.credit.grant(user_id=user, amount=100)
    outcomes = at_once(lambda n: fair.exchange(user, request_id=str(n)), range(8))
    assert (sum(isinstance(each, LimitExceeded) for each in outcomes), suite.balance(user)) == (6, 90)
    bought = next(n for n, each in enumerate(outcomes) if isinstance(each, pb.ExchangeResponse))
    assert fair.exchange(user, request_id=str(bought)).replayed
    left = [fair.api.get_sku(sku_id=fair.sku, user_id=who).listing.purchases_left for who in (user, "")]
    assert left == [0, 2]
    assert suite.caught(purchases, *suite.rows(purchases, user_id=user), bought=1) == {"purchases"}


def test_a_rush_gets_exactly_the_cap_and_raising_it_allows_exactly_that_many_more(suite):
    fair = Fair(suite)
    for cap, allowed in ((25, 25), (32, 7)):
        fair.put(free_per_day=1, draw_cap=cap)
        assert draws_made(at_once(fair.draw, [suite.new() for _ in range(40)])) == allowed
    assert limit_reached(fair, suite.new()) == ("draw_cap", 0)
    [cap] = suite.rows(draw_caps.table, owner=fair.id)
    assert suite.caught(draw_caps.table, cap, peak=31) == {"draw-caps"}


def test_one_user_can_draw_what_other_databases_were_holding(suite):
    fair, user = Fair(suite), suite.new()
    fair.put(free_per_day=100, draw_cap=100)
    for database in (0, 1) * 5:
        fair.draw(suite.new_on(database), request_id="kept")
    assert [held.left > 0 for held in suite.rows(allowances, owner=fair.id)] == [True, True]
    assert limit_reached(fair, user, 91) == ("draw_cap", 90)
    fair.draw(user, 90, request_id="last")
    assert fair.draw(user, 90, request_id="last").replayed
    assert fair.api.get_activity(activity_id=fair.id).draw_cap_left == 0


def test_lowering_the_cap_binds_allowances_already_handed_out_and_a_refusal_costs_no_quota(suite):
    fair, user = Fair(suite), suite.new()
    fair.put(free_per_day=9, draw_cap=1_000_000)
    fair.draw(user, 2)
    fair.put(free_per_day=9, draw_cap=3)
    assert (limit_reached(fair, user, 2), fair.quota(user).free_left) == (("draw_cap", 1), 7)
    fair.put(free_per_day=9)
    assert len(fair.won(user, 7)) == 7


def test_a_pause_stops_new_work_and_outlasts_a_put(suite):
    fair = Fair(suite, draws=3, price=1)
    user = fair.player()
    fair.draw(user, request_id="before")
    assert [fair.api.pause_activity(activity_id=fair.id, reason=why).changed for why in "ab"] == [True, False]
    fair.put(title="changed")
    for refused in (fair.draw, fair.draw, fair.exchange):
        with pytest.raises(ActivityNotOpen, match="paused"):
            refused(user)
    assert fair.draw(user, request_id="before").replayed
    shown = fair.api.get_activity(activity_id=fair.id)
    assert (shown.open_now, shown.pause.reason, shown.pause.origin) == (False, "a", "tests")
    assert [fair.api.resume_activity(activity_id=fair.id).changed for _ in "ab"] == [True, False]
    assert fair.won(user) == ["points"]
    with pytest.raises(NotFound):
        fair.api.pause_activity(activity_id="unknown")


def test_activities_are_found_by_channel_in_full_pages(suite):
    app, fair = suite.new("app"), Fair(suite)
    definitions = [{"channels": [app]}, {}, {"channels": ["x", app], "state": pb.ACTIVITY_STATE_DRAFT}] * 2
    for number, fields in enumerate(definitions):
        fair.put(id=f"{app}-{number}", skus=[], **fields)
    fair.api.pause_activity(activity_id=f"{app}-0")

    def found(**filters):
        return "".join(each.id[-1] for each in fair.api.list_activities(channel=app, page_size=3, **filters))

    assert (found(), found(open_only=True)) == ("0235", "3")


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"daily_limit": 0}, "daily_limit"),
        ({"draw_cap": -1}, "draw_cap"),
        ({"free_per_day": -1}, "free_per_day"),
        ({"channels": [" "]}, "channels[0]"),
        ({"skus": [{"id": "s", "draws": 1, "today_only": True, "per_day": 1}]}, "skus[0].per_day"),
        ({"skus": [{"id": "s", "draws": 1, "purchase_limit": 0}]}, "skus[0].purchase_limit"),
    ],
)
def test_a_bad_limit_names_its_field(client, fields, field):
    with invalid(f"activity.{field}"):
        client.activity.put_activity(activity=pb.Activity(id="a", strategy_id="s", **fields))


def test_an_allowance_handed_out_just_before_the_cap_is_lowered_is_not_spent(suite, monkeypatch):
    fair, user = Fair(suite), suite.new()
    fair.put(free_per_day=100, draw_cap=1_000_000)
    store, key, read = suite.app("activity").store, cap_key(fair.id), View.one
    allowance_pool, holder = suite.app("activity").singleton(cap_pool), store.of(user).position

    def overtaken(view, table, wanted):
        """Another replica hands out an allowance and lowers the cap while this one is reading the pool."""
        if table is draw_caps.table and type(view) is View:
            monkeypatch.undo()
            suite.run(store.catalog.write(pool._grant_allowances, (allowance_pool, key, holder, 1)))
            suite.run(store.catalog.write(lambda tx, _: [draw_caps.set_total(tx, key, 3)], None))
        return read(view, table, wanted)

    monkeypatch.setattr(View, "one", overtaken)
    suite.run(allowance_pool.publish(key))
    assert View.one is read, "the race was never staged"
    fair.put(free_per_day=100, draw_cap=3)
    with pytest.raises(QuotaExhausted):
        fair.draw(user, 4)
