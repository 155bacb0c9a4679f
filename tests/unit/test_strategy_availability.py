import random
from collections import Counter
from dataclasses import replace
from datetime import date
from fractions import Fraction
from operator import attrgetter

import pytest

from tests.unit.strategies import prize, version
from windfall.errors import InvalidArgument
from windfall.raffle.domain import decide as deciding
from windfall.raffle.domain import guarantees
from windfall.raffle.domain.draws import Availability, Draw, PayoutRange, Prize
from windfall.raffle.domain.guarantees import Milestone
from windfall.raffle.domain.rules.fixed_award import FixedAwardRule
from windfall.raffle.domain.rules.max_wins import MaxWinsRule
from windfall.raffle.domain.rules.stock import StockRule
from windfall.raffle.domain.rules.unlock import UnlockRule
from windfall.raffle.domain.stages import milestone_stage, pity_stage
from windfall.strategy.domain.amounts import budget_cases
from windfall.strategy.domain.availability import Outlook, StockLevel
from windfall.strategy.domain.planning import NodeSpec, PitySpec
from windfall.values.periods import CapPeriod

AWARDS = ["a", "b", "c", "d"]
AMOUNT_WORDS = 12  # a multiple of every span that is generated
GONE, WAITING, THERE = StockLevel(0, 0), StockLevel(0, 1), StockLevel(1, 1)


def gives(award_id):
    return FixedAwardRule(Prize(award_id, award_id))


def any_tree(rng):
    among, per = rng.choice([(), (), ("a", "b")]), rng.choice([None, None, CapPeriod.DAY])
    first, second = rng.sample([UnlockRule(rng.randint(1, 2)), MaxWinsRule(rng.randint(1, 2), among, per)], 2)
    return [
        NodeSpec("first", first, "second", rng.choice(["other", "sorry"])),
        NodeSpec("second", second, "stocked", "other"),
        NodeSpec("other", gives(rng.choice([*AWARDS, "e"])), "stocked"),
        NodeSpec("stocked", StockRule(), on_fail="sorry"),
        NodeSpec("sorry", gives("points")),
    ]


def any_version(rng):
    def some_awards():
        return tuple(rng.sample(AWARDS, rng.randint(1, 3)))

    conditions = [{}, {}, {"unlock_after": 2}, {"tree_id": "t"}]
    prizes = [
        prize(a, rng.randint(0, 3), stock=rng.choice([None, 5]), **rng.choice(conditions)) for a in AWARDS
    ]

    def any_pity(id):
        own = some_awards()
        featured = tuple(rng.sample(own, rng.randint(0, len(own) - 1)))
        better = tuple(each for each in AWARDS if each not in own and rng.random() < 0.4)
        soft = rng.choice([{}, {"soft_from": 1, "soft_step": "25%"}])
        return PitySpec(id, own, 3, featured=featured, also_reset_by=better, **soft)

    built = version(
        *prizes,
        *([prize("thanks", 1)] if rng.random() < 0.5 else []),
        trees={"t": any_tree(rng)},
        pity=[any_pity(id) for id in "pq"[: rng.randint(0, 2)]],
        milestones=[Milestone(2, some_awards(), rng.choice(["at", "every", "from_draw"]))],
        fallback_award_id=rng.choice(["points", "points", "a"]),
    )
    lows = {award_id: rng.randint(1, 4) for award_id in rng.sample([*AWARDS, "points"], rng.randint(0, 4))}
    payouts = {
        a: PayoutRange(low, low + rng.choice([0, 1, 2, 3, 5]), rng.choice("xxy")) for a, low in lows.items()
    }
    return replace(built, payouts=payouts, empty_award_ids={"thanks"})


def any_outlook(seed):
    rng = random.Random(seed)
    while True:
        try:
            rules = any_version(rng)
            break
        except InvalidArgument:  # such as a fallback that has stock
            continue
    state = {key: rng.randint(0, 2) for key in ["dry:p", "dry:q", *(f"won:{a}" for a in AWARDS)]}
    state |= {key: 1 for key in ["owed:p", "owed:q", *(f"won-day:{a}" for a in AWARDS)] if rng.random() < 0.6}
    state["since:day"] = date(2027, 1, rng.randint(1, 2)).toordinal()
    draw = Draw(
        "spring", "ann", rng.randint(1, 4), rng.randint(0, 2), state, rng.random() < 0.1, "2027-01-02"
    )
    stock = {each.award_id: rng.choice([GONE, WAITING, THERE]) for each in rules.plan.prizes if each.limited}
    return Outlook(
        rules, draw, stock, {unit: rng.randint(0, 7) for unit in rng.sample("xy", rng.randint(0, 2))}
    )


class NewRoll(Exception):
    pass


def outcomes_of_all_rolls(outlook, monkeypatch, key):
    """Makes the real draw once for every combination of the rolls that it asks for."""

    def scripted_roll(seed, label, draw, bound):
        if label not in rolls:
            raise NewRoll(label, AMOUNT_WORDS if label == "amount" else bound)
        return rolls[label] % bound

    def in_stock(award_id):
        return outlook.stock[award_id].available > 0

    def within_budget(award_id, amount):
        return amount <= outlook.budget_left.get(outlook.version.payouts[award_id].unit, amount)

    for module in (deciding, guarantees):
        monkeypatch.setattr(module, "roll", scripted_roll)
    chances, pending = Counter(), [({}, Fraction(1))]
    while pending:
        rolls, chance = pending.pop()
        try:
            chances[key(deciding.decide(outlook.version, outlook.draw, in_stock, within_budget))] += chance
        except NewRoll as asked:
            label, bound = asked.args
            pending += [(rolls | {label: value}, chance / bound) for value in range(bound)]
    return chances


def test_the_odds_shown_are_the_outcomes_of_all_rolls(monkeypatch):
    seen = set()
    for seed in range(400):
        outlook = any_outlook(seed)
        exact = outcomes_of_all_rolls(outlook, monkeypatch, attrgetter("prize_id"))
        assert outlook.rates() == exact, seed
        seen |= {outlook.of_prize(each) for each in outlook.version.plan.prizes}
        if outlook.has_nothing_left() and not outlook.draw.blacklisted:
            assert exact.keys().isdisjoint(AWARDS), seed
    assert seen == set(Availability) - {Availability.NO_DRAWS}


def test_a_guarantee_is_promised_exactly_when_it_would_be_kept(monkeypatch):
    promises = Counter()
    for seed in range(200):
        outlook = any_outlook(seed)
        plan, state = outlook.version.plan, outlook.draw.state
        due = outlook.draw._replace(number=2, state=state | {"dry:p": 2}, blacklisted=False)
        rules = replace(
            outlook.version,
            plan=replace(plan, pity=[replace(each, also_reset_by=()) for each in plan.pity[:1]]),
        )
        outlook = replace(outlook, version=rules, draw=due)
        guarantee, odds = (rules.pity_odds or rules.milestone_odds)[0]
        stage = (pity_stage if plan.pity else milestone_stage)(guarantee, odds)
        promised = outlook.of_guarantee(stage) is Availability.AVAILABLE
        outcomes = outcomes_of_all_rolls(outlook, monkeypatch, attrgetter("picker", "award_id"))
        assert promised == (outcomes.keys() <= {(stage.picker, each) for each in guarantee.award_ids}), seed
        promises[stage.picker, promised] += 1
    assert len(promises) == 4


@pytest.mark.parametrize(
    ("lamp", "stock", "rules", "draw", "nothing_left"),
    [
        (prize("lamp", 1, stock=1), GONE, {}, {}, True),
        (prize("lamp", 1, stock=1), WAITING, {}, {}, False),
        (prize("lamp", 1, stock=1, unlock_after=9), THERE, {}, {}, False),
        (prize("lamp", 1, stock=1), THERE, {}, {"blacklisted": True}, True),
        (prize("lamp", 0, stock=1), THERE, {"pity": [PitySpec("p", ("lamp",), 9)]}, {}, False),
        (prize("lamp", 0, stock=1), THERE, {"milestones": [Milestone(5, ("lamp",))]}, {}, False),
        (prize("lamp", 0, stock=1), THERE, {"milestones": [Milestone(4, ("lamp",))]}, {}, True),
    ],
)
def test_nothing_is_left_only_if_no_later_draw_can_win(lamp, stock, rules, draw, nothing_left):
    built = replace(version(lamp, prize("thanks", 1), **rules), empty_award_ids={"thanks"})
    assert Outlook(built, Draw("", "", 5, **draw), {"lamp": stock}, {}).has_nothing_left() == nothing_left


def test_one_range_of_any_size_is_counted_exactly():
    cases = budget_cases({"cash": PayoutRange(1, 10**15, "x")}, {"x": 3})
    assert cases[frozenset()] == Fraction(3, 10**15)


def test_ranges_too_many_to_count_are_estimated_closely():
    payouts = {"a": PayoutRange(1, 100_003, "x"), "b": PayoutRange(1, 200_003, "x")}
    cases = budget_cases(payouts, {"x": 50_000})
    assert cases[frozenset()] == pytest.approx(1 / 8, abs=0.03) and sum(cases.values()) == 1
