"""Parsing a Strategy message into a spec, and normalising it. The command line parses with this too."""

from fractions import Fraction

from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.fields import Fields
from windfall.raffle.domain.draws import MAX_COUNT
from windfall.raffle.domain.guarantees import Milestone, When
from windfall.raffle.domain.rates import REST, Chance, format_rate
from windfall.raffle.domain.rules import RULES_BY_NODE_FIELD
from windfall.raffle.domain.versions import Plan
from windfall.raffle.releases import normalise_release, parse_release
from windfall.strategy.domain.planning import NodeSpec, PitySpec, PrizeSpec, StrategySpec
from windfall.strategy.domain.planning.specs import (
    MAX_MILESTONES,
    MAX_NODES,
    MAX_PITY,
    MAX_PRIZES,
    MAX_TREES,
)


def parse_strategy(fields: Fields, default_zone: str) -> StrategySpec:
    fields.check_definition()
    trees: dict[str, list[NodeSpec]] = {}
    for tree in fields.each("trees", max_items=MAX_TREES):
        if tree.id("id") in trees:
            raise tree.invalid("id", "is the id of an earlier tree")
        trees[tree.message.id] = [
            _parse_node(node) for node in tree.each("nodes", min_items=1, max_items=MAX_NODES)
        ]
    return StrategySpec(
        prizes=[
            _parse_prize(prize, default_zone)
            for prize in fields.each("prizes", min_items=1, max_items=MAX_PRIZES)
        ],
        milestones=[_parse_milestone(each) for each in fields.each("milestones", max_items=MAX_MILESTONES)],
        fallback_award_id=fields.optional_id("fallback_award_id"),
        blacklist_award_id=fields.optional_id("blacklist_award_id"),
        pity=[_parse_pity(each) for each in fields.each("pity", max_items=MAX_PITY)],
        trees=trees,
    )


def _parse_prize(fields: Fields, default_zone: str) -> PrizeSpec:
    fields.check_display_fields()
    prize: pb.Prize = fields.message
    award_id = fields.id("award_id")
    if prize.WhichOneof("chance") is None:
        raise fields.invalid("rate", "is required, unless every prize has a weight")
    chance: Chance = prize.rate if fields.has("rate") else prize.weight
    return PrizeSpec(
        fields.optional_id("id", award_id),
        award_id,
        chance,
        prize.stock if fields.has("stock") else None,
        prize.unlock_after,
        fields.optional_id("tree_id"),
        parse_release(fields.nested("release"), default_zone) if fields.has("release") else None,
        fields.optional_id("stock_id"),
    )


def _parse_node(fields: Fields) -> NodeSpec:
    node_field = fields.message.WhichOneof("rule")
    if node_field is None:
        raise fields.invalid("rule", f"is required: one of {', '.join(RULES_BY_NODE_FIELD)}")
    for other in RULES_BY_NODE_FIELD.values():
        for name in other.option_fields if other.node_field != node_field else ():
            if getattr(fields.message, name):
                raise fields.invalid(name, f"goes with {other.node_field}")
    rule = RULES_BY_NODE_FIELD[node_field].parse(fields)
    return NodeSpec(fields.id("name"), rule, fields.optional_id("on_pass"), fields.optional_id("on_fail"))


def _parse_milestone(fields: Fields) -> Milestone:
    when: When = fields.message.WhichOneof("when") or "at"
    return Milestone(getattr(fields.message, when), _parse_award_ids(fields), when)


def _parse_pity(fields: Fields) -> PitySpec:
    award_ids = _parse_award_ids(fields)
    within, soft_from = fields.number("within", 0, MAX_COUNT), fields.number("soft_from", 0, MAX_COUNT)
    return PitySpec(
        fields.optional_id("id", award_ids[0]),
        award_ids,
        within,
        soft_from,
        fields.message.soft_step,
        featured=tuple(fields.ids("featured_award_ids", max_items=MAX_PRIZES)),
        also_reset_by=tuple(fields.ids("also_reset_by_award_ids", max_items=MAX_PRIZES)),
    )


def _parse_award_ids(fields: Fields) -> tuple[str, ...]:
    return tuple(fields.ids("award_ids", min_items=1, max_items=MAX_PRIZES))


def normalise_strategy(strategy: pb.Strategy, plan: Plan, default_zone: str) -> None:
    """Fill in the defaults and write each value one way, so that equal strategies are equal messages."""
    for prize, planned in zip(strategy.prizes, plan.prizes, strict=True):
        prize.id = planned.id
        if prize.rate not in ("", REST):
            prize.rate = format_rate(Fraction(planned.weight, plan.total_weight))
        if prize.HasField("release"):
            normalise_release(prize.release, default_zone)
    for pity, planned_pity in zip(strategy.pity, plan.pity, strict=True):
        pity.id, pity.soft_step = planned_pity.id, planned_pity.soft_step
    strategy.milestones.sort(key=lambda each: (each.from_draw, each.every, each.at))
    strategy.blacklist_award_id = strategy.blacklist_award_id or strategy.fallback_award_id
