from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from windfall.sharding import SLOTS, Topology, slot_of


@pytest.mark.parametrize(("key", "crc32"), [("123456789", 0xCBF43926), ("a", 0xE8B7BE43)])
def test_a_slot_is_the_standard_crc32(key, crc32):
    assert slot_of(key) == crc32 % 1024


def test_lookalike_ids_route_by_their_own_bytes():
    assert len({slot_of(key) for key in ("Ab", "ab", "16", "016", "张三", "🧧")}) == 6


@given(st.integers(1, 64), st.integers(1, 64))
def test_databases_hold_even_unbroken_ranges(databases, tables):
    topology = Topology(databases, tables)
    homes = [topology.database(slot) for slot in range(SLOTS)]
    sizes = Counter(homes)
    assert homes == sorted(homes)
    assert set(sizes) == set(range(databases))
    assert max(sizes.values()) - min(sizes.values()) <= 1
    assert {topology.table(slot) for slot in range(SLOTS)} == set(range(tables))


@given(st.text(min_size=1), st.integers(1, 32))
def test_doubling_the_databases_splits_each_in_two(key, databases):
    slot = slot_of(key)
    assert Topology(2 * databases, 4).database(slot) // 2 == Topology(databases, 4).database(slot)


def test_numbered_users_spread_over_every_table():
    topology = Topology(2, 4)
    slots = [slot_of(f"user{n}") for n in range(8000)]
    spread = Counter((topology.database(slot), topology.table(slot)) for slot in slots)
    assert len(spread) == 8
    assert all(900 < count < 1100 for count in spread.values())
