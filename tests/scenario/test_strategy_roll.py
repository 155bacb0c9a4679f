from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from tests.harness import at_once, invalid
from tests.scenario.strategies import raffle as raffle
from windfall.api.award.v1.award_pb2 import Award
from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.errors import NotFound, RequestIdReused
from windfall.strategy.tables import outcomes, stock


def test_a_roll_carries_the_awards_terms_and_the_facts_that_decided_it(raffle):
    raffle.put(pb.Prize(id="first", award_id=raffle.lamp, rate="100%", stock=1, unlock_after=1))
    locked, won, sold_out = raffle.roll(count=3, first=8)
    facts = {"picker": pb.PICKER_ODDS, "candidate_prize_id": "first"}
    assert won == pb.Roll(
        prize_id="first",
        award=Award(id=raffle.lamp, title="lamp", physical={"claim_within": timedelta(days=30)}),
        decision=pb.Decision(**facts, stock_taken=True, earlier_draws_today=1),
    )
    assert locked.decision == pb.Decision(**facts, failed_rules=["unlock"])
    assert sold_out.decision == pb.Decision(
        **facts, failed_rules=["stock"], earlier_draws_today=2, sold_out_award_ids=[raffle.lamp]
    )
    assert (sold_out.prize_id, sold_out.unit) == (raffle.points, "points")
    assert 1 <= sold_out.amount <= 100
    assert [each.draw_number for each in sorted(raffle.records(), key=lambda each: each.draw_number)] == [
        9,
        10,
    ]


def test_rolls_that_need_no_stock_write_nothing_and_still_repeat(raffle):
    raffle.put(pb.Prize(award_id=raffle.thanks, weight=1), pb.Prize(award_id=raffle.points, weight=1))
    rolls = raffle.roll(count=100)
    assert {roll.award.title for roll in rolls} == {"thanks", "points"}
    assert raffle.roll(count=100) == rolls
    assert [roll.amount for roll in raffle.roll(count=50, first=51)] == [roll.amount for roll in rolls[50:]]
    assert rolls not in (raffle.roll("bob", 100), raffle.roll(count=100, activity_id="autumn"))
    assert raffle.records() == []


def test_each_version_has_a_seed_of_its_own(raffle):
    for name in ("a", "b"):
        raffle.put(pb.Prize(id=name, award_id=raffle.points, weight=1))
    first, second = ([roll.amount for roll in raffle.roll(count=20, version=n)] for n in (1, 2))
    assert first != second


def test_one_of_50_users_wins_a_milestones_only_unit(raffle):
    raffle.put(
        pb.Prize(award_id=raffle.lamp, rate="0", stock=1, unlock_after=5),
        pb.Prize(award_id=raffle.thanks, rate="rest"),
        milestones=[pb.Milestone(at=10, award_ids=[raffle.lamp])],
    )
    won = at_once(lambda n: tuple(raffle.won(f"user{n}", count=2, first=9)), range(50))
    assert Counter(won) == {("thanks", "lamp"): 1, ("thanks", "points"): 49}


def test_racing_batches_share_one_stock_between_an_awards_prizes(raffle):
    raffle.put(*(pb.Prize(id=name, award_id=raffle.lamp, weight=1, stock=150) for name in "ab"))
    batches = at_once(lambda n: raffle.roll_all([raffle.run(f"{n}-{m}", 4) for m in range(10)]), range(10))
    won = Counter(roll.award.title for batch in batches for rolls in batch for roll in rolls)
    assert won == {"lamp": 150, "points": 250}
    assert raffle.lamps_left() == 0


def test_a_retry_after_stock_was_taken_gets_the_same_prize_and_takes_no_more(suite, raffle):
    raffle.only_lamps(stock=5)
    with suite.faults.losing_replies("BatchRoll", only_first=True) as fault:
        rolls = raffle.roll()
    assert (fault.hits, rolls[0].award.title, raffle.lamps_left()) == (1, "lamp", 4)

    twins = at_once(lambda _: raffle.roll_all([raffle.run("bob")] * 2), range(10))
    assert (twins, raffle.lamps_left()) == ([[rolls, rolls]] * 10, 3)


def test_a_stored_outcome_outlasts_a_restock_and_the_blacklist(raffle):
    raffle.only_lamps(stock=1)
    rolls = raffle.roll(count=2)
    raffle.only_lamps(stock=5)
    raffle.blacklist("ann")
    assert raffle.roll(count=2) == rolls
    assert raffle.lamps_left() == 4


def test_a_stalled_roll_takes_nothing_once_its_draw_was_finished_as_blacklisted(suite, raffle):
    raffle.only_lamps(stock=1)
    with ThreadPoolExecutor(1) as pool:
        with suite.faults.holding("BatchRoll") as fault:
            stalled = pool.submit(raffle.roll)
            fault.wait_until_hit()
            raffle.blacklist("ann")
            finished = raffle.roll()
            raffle.blacklist(remove=["ann"])
        assert stalled.result() == finished
    assert (finished[0].decision.picker, finished[0].amount) == (pb.PICKER_BLACKLIST, 1)
    assert raffle.lamps_left() == 1


def test_the_blacklist_holds_at_once_for_exactly_its_users(raffle):
    raffle.only_lamps()
    users = ["Ab", "ab", "016", "16", "张三", "🧧"]
    assert raffle.blacklist("Ab", "016", "🧧", "Ab") == (3, 0)
    assert raffle.blacklist("ab", "Ab", remove=["016", "16"], validate_only=True) == (1, 1)
    assert [raffle.won(user) for user in users] == [
        [won] for won in ["point", "lamp", "point", "lamp", "lamp", "point"]
    ]
    assert raffle.blacklist("Ab", remove=["016", "16"]) == (0, 1)
    assert raffle.won("016") == ["lamp"]


def test_the_blacklist_takes_its_largest_update(raffle):
    raffle.only_lamps()
    users = [f"user{n}" for n in range(10_000)]
    assert raffle.blacklist(*users) == (10_000, 0)
    assert (raffle.won("user9999"), raffle.won("user10000")) == (["point"], ["lamp"])
    with invalid("add_user_ids"):
        raffle.blacklist(*users, "one-more")
    with invalid("remove_user_ids"):
        raffle.blacklist("ann", remove=["ann"])


def test_nobody_is_blacklisted_without_an_award_to_give_them(raffle):
    bare = {"fallback_award_id": "", "blacklist_award_id": ""}
    raffle.only_lamps(**bare)
    with invalid("add_user_ids"):
        raffle.blacklist("ann")
    raffle.only_lamps(blacklist_award_id="")
    raffle.blacklist("ann")
    assert raffle.won(version=2) == ["points"]
    with invalid("strategy.blacklist_award_id"):
        raffle.only_lamps(**bare)
    assert raffle.odds().version == 2


def test_a_rule_state_is_carried_to_the_next_run(raffle):
    raffle.only_lamps()
    [result] = raffle.api.batch_roll(requests=[raffle.run(rule_state=b'{"kept":3}')]).results
    assert result.response.rule_state == b'{"kept":3}'


def test_a_bad_run_fails_alone_and_takes_nothing(raffle):
    raffle.only_lamps(stock=9)
    ann = raffle.run()
    reuses_an_id = raffle.run("bob", draw_ids=[f"{raffle.id}/fresh", *ann.draw_ids])
    bad = {
        "draw_ids": raffle.run(draw_ids=["twin", "twin"]),
        "first_draw_number": raffle.run(first=0),
        "user_id": raffle.run("", draw_ids=["d"]),
        "version": raffle.run(version=0),
        "earlier_draws_today": raffle.run(earlier_draws_today=-1),
        "rule_state": raffle.run(rule_state=b"\xff"),
    }
    *refused, unknown, won, reused = raffle.roll_all(
        [*bad.values(), raffle.run(version=2), ann, reuses_an_id]
    )
    assert [each.metadata["field"] for each in refused] == [f"requests[{n}].{f}" for n, f in enumerate(bad)]
    assert (type(unknown), won[0].award.title, type(reused)) == (NotFound, "lamp", RequestIdReused)
    assert raffle.lamps_left() == 8


@pytest.mark.parametrize(("runs", "count"), [(0, 1), (1001, 1), (101, 100)])
def test_a_batch_has_a_size(raffle, runs, count):
    with invalid("requests"):
        raffle.roll_all([raffle.run(count=count)] * runs)


def test_the_audit_catches_each_corruption(suite, raffle):
    raffle.only_lamps(stock=1)
    raffle.roll(count=2)
    won, sold_out = sorted(raffle.records(), key=lambda each: each.draw_number)
    [row] = suite.rows(stock, strategy_id=raffle.id)

    [orphan] = suite.breaches()  # stock was taken, and no activity has the draw
    assert (orphan.check.name, orphan.key) == ("prize-stock", repr(won.draw_id))
    assert suite.caught(stock, row, total=0) == {"prize-limits", "prize-stock"}
    assert suite.caught(stock, row, taken=0) == {"prizes-taken", "prize-stock"}
    assert suite.caught(outcomes, won) == {"prizes-taken"}
    oversold = suite.caught(outcomes, sold_out, award_id=raffle.lamp, stock_taken=True)
    assert oversold == {"prizes-taken", "prize-limits", "prize-stock"}
