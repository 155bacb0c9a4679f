"""Defining an activity and its SKUs."""

from datetime import UTC, datetime

import pytest

from tests.harness import at_once, invalid
from tests.harness.activities import Fair
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.api.catalog.v1.catalog_pb2 import CHANGE_CREATED, CHANGE_UNCHANGED, CHANGE_UPDATED
from windfall.errors import EtagMismatch, InvalidArgument, NotFound, OwnedByAnotherCampaign, StockBelowTaken

NEW_YEAR = datetime(2026, 1, 1, tzinfo=UTC)


@pytest.fixture
def fair(suite):
    return Fair(suite, draws=3, price=5, stock=4)


def stored(fair):
    return fair.api.get_activity(activity_id=fair.id)


def test_defaults_are_filled_in_and_putting_them_again_changes_nothing(fair):
    got = stored(fair)
    assert (got.activity.state, got.activity.timezone) == (pb.ACTIVITY_STATE_OPEN, "Asia/Shanghai")
    assert list(got.activity.skus) == [
        pb.Sku(id=fair.sku, draws=3, per_day=3, per_month=3, price=5, unit="points", stock=4)
    ]
    for again in (fair.put(), fair.api.put_activity(activity=got.activity)):
        assert (again.change, again.etag) == (CHANGE_UNCHANGED, got.etag)


def test_an_etag_guards_against_a_change_made_meanwhile(fair):
    etag = stored(fair).etag
    assert fair.put(etag=etag, title="新春").change == CHANGE_UPDATED
    with pytest.raises(EtagMismatch):
        fair.put(etag=etag, title="late")
    assert stored(fair).activity.title == "新春"


def test_validation_checks_all_but_the_strategy_and_changes_nothing(suite, fair):
    new = {"id": suite.new("fair"), "strategy_id": "not yet", "skus": [{"id": suite.new("sku"), "draws": 1}]}
    assert fair.put(validate_only=True, **new).change == CHANGE_CREATED
    with pytest.raises(NotFound):
        fair.put(**new)
    with pytest.raises(NotFound):
        fair.api.get_activity(activity_id=new["id"])
    with pytest.raises(NotFound):
        fair.api.get_sku(sku_id=new["skus"][0]["id"])
    fair.player()
    with pytest.raises(StockBelowTaken):
        fair.put(validate_only=True, skus=[{"id": fair.sku, "draws": 1, "stock": 0}])
    fair.put(validate_only=True, skus=[{"id": fair.sku, "draws": 1, "stock": 99}])
    assert fair.skus_left() == 3


def test_stock_is_a_lifetime_total(fair):
    fair.player(), fair.player()
    fair.put(skus=[])
    with pytest.raises(NotFound):
        fair.skus_left()
    fair.put()
    assert fair.skus_left() == 2
    with pytest.raises(StockBelowTaken):
        fair.offer(stock=1, title="never stored")
    assert stored(fair).activity.skus[0].title == ""
    fair.offer(stock=2)
    [listing] = fair.api.list_skus(activity_id=fair.id)
    assert (listing.stock_taken, listing.stock_left, listing.HasField("stock_left")) == (2, 0, True)
    fair.offer(stock=None)
    fair.player()
    assert not next(fair.api.list_skus(activity_id=fair.id)).HasField("stock_left")


def test_ids_stay_with_their_owners(suite, fair):
    with pytest.raises(OwnedByAnotherCampaign):
        fair.put(campaign="another")
    with pytest.raises(OwnedByAnotherCampaign):
        fair.put(id=suite.new("fair"), campaign="another")
    with invalid("activity.skus[0].id"):
        fair.put(id=suite.new("fair"))


def test_of_activities_that_race_for_a_sku_id_one_gets_it(suite, fair):
    skus, ids = [{"id": suite.new("sku"), "draws": 1}], [suite.new("fair") for _ in range(10)]
    replies = at_once(lambda id: fair.put(id=id, skus=skus), ids)
    [winner] = [reply for reply in replies if not isinstance(reply, InvalidArgument)]
    assert fair.api.get_sku(sku_id=skus[0]["id"]).activity_id == winner.activity.id


def test_activities_are_listed_by_campaign(fair):
    ids = [fair.id, *(fair.put(id=f"{fair.id}-{n}", skus=[]).activity.id for n in range(4))]
    assert [each.id for each in fair.api.list_activities(campaign=fair.id, page_size=2)] == ids
    assert set(ids) <= {each.id for each in fair.api.list_activities()}


def test_bad_input_names_the_field_and_changes_nothing(fair):
    before, sku = stored(fair), {"id": fair.sku, "draws": 1}
    bad = [
        ("id", ""),
        ("strategy_id", ""),
        ("campaign", " x"),
        ("title", "x" * 257),
        ("state", 9),
        ("timezone", "Beijing"),
        ("timezone", "localtime"),
        ("begin_time", {"seconds": -1}),
        ("end_time", NEW_YEAR),
        ("skus", [sku] * 101),
    ]
    for field, value in bad:
        with invalid(f"activity.{field}"):
            fair.put(**{"begin_time": NEW_YEAR, field: value})
    bad_skus = [
        ("id", fair.sku),
        ("draws", 0),
        ("draws", 1_000_001),
        ("per_day", -1),
        ("per_month", -1),
        ("price", -1),
        ("price", 10**15 + 1),
        ("unit", "gold"),
        ("stock", -1),
    ]
    for field, value in bad_skus:
        with invalid(f"activity.skus[1].{field}"):
            fair.put(skus=[sku, sku | {"id": f"{fair.sku}-2", field: value}])
    with invalid("activity"):
        fair.api.put_activity()
    assert stored(fair) == before
