"""A Strategy message, checked and turned into a design."""

from collections.abc import Callable

from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.rpc import Fields
from windfall.strategy.domain.design import Design, Guarantee, Offer, Step
from windfall.strategy.domain.design.written import (
    MAX_COUNT,
    MAX_MILESTONES,
    MAX_NODES,
    MAX_PITY,
    MAX_PRIZES,
    MAX_STOCK,
    MAX_TREES,
)
from windfall.strategy.domain.milestones import Milestone, When
from windfall.strategy.domain.rates import Chance
from windfall.strategy.domain.release import Daily, Even, Release
from windfall.strategy.domain.rules import MaxWins, Rule, Stock, Unlock

MAX_RELEASE_DAYS = 1_000

# By the field of Node.rule that is set.
_RULES: dict[str, Callable[[Fields], Rule | str]] = {
    "unlock_after": lambda node: Unlock(node.number("unlock_after", 1, MAX_COUNT)),
    "stock": lambda node: Stock(),
    "max_wins": lambda node: MaxWins(node.number("max_wins", 1, MAX_COUNT)),
    "award_id": lambda node: node.id("award_id"),
}


def design_of(given: Fields, default_zone: str) -> Design:
    given.id("id")
    given.optional_id("campaign")
    given.display()
    trees: dict[str, list[Step]] = {}
    for tree in given.each("trees", most=MAX_TREES):
        if tree.id("id") in trees:
            raise tree.invalid("id", "is the id of an earlier tree")
        trees[tree.message.id] = [_step(node) for node in tree.each("nodes", least=1, most=MAX_NODES)]
    return Design(
        offers=[_offer(prize, default_zone) for prize in given.each("prizes", least=1, most=MAX_PRIZES)],
        milestones=[_milestone(each) for each in given.each("milestones", most=MAX_MILESTONES)],
        fallback_award_id=given.optional_id("fallback_award_id"),
        blacklist_award_id=given.optional_id("blacklist_award_id"),
        pity=[_guarantee(each) for each in given.each("pity", most=MAX_PITY)],
        trees=trees,
    )


def _offer(given: Fields, default_zone: str) -> Offer:
    given.display()
    prize: pb.Prize = given.message
    award_id = given.id("award_id")
    if prize.WhichOneof("chance") is None:
        raise given.invalid("rate", "is required, unless every prize has a weight")
    chance: Chance = prize.rate if given.has("rate") else prize.weight
    return Offer(
        given.optional_id("id", award_id),
        award_id,
        chance,
        prize.stock if given.has("stock") else None,
        prize.unlock_after,
        given.optional_id("tree_id"),
        _release(given.nested("release"), default_zone) if given.has("release") else None,
    )


def _release(given: Fields, default_zone: str) -> Release:
    begins, ends = given.time("begin_time"), given.time("end_time")
    daily = given.numbers("daily", 0, MAX_STOCK, items=MAX_RELEASE_DAYS)
    zone = given.zone("timezone", default_zone)
    if begins is None:
        raise given.invalid("begin_time", "is required")
    if ends is None:
        if not daily:
            raise given.invalid("end_time", "is required, unless there is a daily schedule")
        return Daily(begins, tuple(daily), zone)
    if daily:
        raise given.invalid("daily", "sets the pace by itself, and can't have an end too")
    if ends <= begins:
        raise given.invalid("end_time", "must be later than the beginning")
    return Even(begins, ends)


def _step(given: Fields) -> Step:
    kind = given.message.WhichOneof("rule")
    if kind is None:
        raise given.invalid("rule", f"is required: one of {', '.join(_RULES)}")
    rule = _RULES[kind](given)
    return Step(given.id("name"), rule, given.optional_id("on_pass"), given.optional_id("on_fail"))


def _milestone(given: Fields) -> Milestone:
    when: When = given.message.WhichOneof("when") or "at"
    return Milestone(getattr(given.message, when), _awards(given), when)


def _guarantee(given: Fields) -> Guarantee:
    award_ids = _awards(given)
    within, soft_from = given.number("within", 0, MAX_COUNT), given.number("soft_from", 0, MAX_COUNT)
    return Guarantee(
        given.optional_id("id", award_ids[0]), award_ids, within, soft_from, given.message.soft_step
    )


def _awards(given: Fields) -> tuple[str, ...]:
    return tuple(given.ids("award_ids", least=1, most=MAX_PRIZES))
