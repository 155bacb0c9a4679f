"""Defining, changing and closing rebates."""

import pytest

from tests.harness import at_once, invalid
from tests.scenario.rebates import credit
from windfall.api.catalog.v1.catalog_pb2 import CHANGE_CREATED, CHANGE_UNCHANGED
from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.errors import EtagMismatch, LimitExceeded, NotFound, OwnedByAnotherCampaign
from windfall.rebate.domain.rules import MAX_OPEN_RULES

UNKNOWN_SKU = pb.RewardTerms(sku={"sku_id": "no-such-sku"})


def paid(promotion, **fields):
    return [reward.credit.amount for reward in promotion.report(promotion.suite.new(), **fields).rewards]


def test_a_rebate_comes_back_with_its_defaults(client, promotion):
    put, got = promotion.put(credit(10), promotion.draw), client.rebate.get_rebate(rebate_id=promotion.id)
    whole = promotion.rebate(credit(10, "points"), promotion.draw, state=pb.REBATE_STATE_OPEN)
    assert (put.change, put.rebate, got.rebate, got.etag) == (CHANGE_CREATED, whole, whole, put.etag)
    assert client.rebate.put_rebate(rebate=whole).change == CHANGE_UNCHANGED
    assert paid(promotion) == [10, 0]


def test_a_change_of_state_holds_on_every_replica_at_once(promotion):
    for state, amounts in [("DRAFT", []), ("OPEN", [10]), ("CLOSED", []), ("OPEN", [10])]:
        promotion.put(credit(10), state=f"REBATE_STATE_{state}")
        assert paid(promotion) == paid(promotion) == amounts


def test_a_rebate_can_move_to_another_behavior(promotion):
    promotion.put(credit(10))
    promotion.put(credit(10), behavior=f"{promotion.id}-next")
    assert (paid(promotion), paid(promotion, behavior=f"{promotion.id}-next")) == ([], [10])


def test_a_refused_or_validate_only_change_leaves_the_rebate_paying(client, promotion):
    promotion.put(credit(10))
    closed = promotion.rebate(credit(99), state=pb.REBATE_STATE_CLOSED)
    client.rebate.put_rebate(rebate=closed, validate_only=True)
    with pytest.raises(EtagMismatch):
        client.rebate.put_rebate(rebate=closed, etag="stale")
    with pytest.raises(OwnedByAnotherCampaign):
        promotion.put(credit(99), campaign="another")
    assert paid(promotion) == [10]


def test_a_sku_must_exist_except_to_validate(client, promotion):
    with pytest.raises(NotFound) as refusal:
        promotion.put(UNKNOWN_SKU)
    assert refusal.value.metadata == {"kind": "sku", "id": "no-such-sku"}
    trial = client.rebate.put_rebate(rebate=promotion.rebate(UNKNOWN_SKU), validate_only=True)
    assert (trial.change, paid(promotion)) == (CHANGE_CREATED, [])
    with pytest.raises(NotFound):
        client.rebate.get_rebate(rebate_id=promotion.id)


def test_a_rebate_can_be_closed_after_its_sku_is_withdrawn(promotion):
    promotion.put(promotion.draw)
    promotion.stock(None, withdrawn=True)
    promotion.put(promotion.draw, state=pb.REBATE_STATE_CLOSED)
    assert paid(promotion) == []


def test_racing_puts_stop_at_the_limit_of_open_rebates(promotion):
    ids = [f"{promotion.id}-{n}" for n in range(MAX_OPEN_RULES + 3)]
    outcomes = at_once(lambda id: promotion.put(credit(1), id=id), ids)
    opened = [each.rebate.id for each in outcomes if not isinstance(each, LimitExceeded)]
    assert len(opened) == len(paid(promotion)) == MAX_OPEN_RULES
    promotion.put(credit(1), id=opened[0], state=pb.REBATE_STATE_CLOSED)
    assert promotion.put(credit(1)).change == CHANGE_CREATED


@pytest.mark.parametrize(
    ("field", "change"),
    [
        ("id", {"id": ""}),
        ("title", {"title": "x" * 257}),
        ("behavior", {"behavior": ""}),
        ("state", {"state": 9}),
        ("min_amount", {"min_amount": -1}),
        ("begin_time", {"begin_time": {"nanos": -1}}),
        ("end_time", {"begin_time": {"seconds": 5}, "end_time": {"seconds": 5}}),
        ("rewards", {"rewards": []}),
        ("rewards", {"rewards": [credit(1)] * 21}),
        ("rewards[1].kind", {"rewards": [credit(1), {}]}),
        ("rewards[0].credit.amount", {"rewards": [credit(0)]}),
        ("rewards[0].credit.unit", {"rewards": [credit(1, "gold")]}),
        ("rewards[0].sku.sku_id", {"rewards": [{"sku": {}}]}),
    ],
)
def test_a_bad_rebate_names_its_field_and_is_not_stored(suite, client, field, change):
    valid = {"id": suite.new("rebate"), "behavior": "never", "rewards": [credit(1)]}
    with invalid(f"rebate.{field}"):
        client.rebate.put_rebate(rebate=pb.Rebate(**valid | change))
    with pytest.raises(NotFound):
        client.rebate.get_rebate(rebate_id=valid["id"])
