"""Building a whole plan from its parts."""

from collections.abc import Sequence
from dataclasses import replace

from windfall.raffle.domain.draws import Prize
from windfall.raffle.domain.tree import RuleTree, default_tree
from windfall.raffle.domain.versions import Plan
from windfall.strategy.domain.planning.guarantees import plan_milestones, plan_pity
from windfall.strategy.domain.planning.prizes import plan_prizes, prize_for
from windfall.strategy.domain.planning.specs import PrizeSpec, StrategySpec, invalid
from windfall.strategy.domain.planning.trees import check_counted_awards, plan_tree, require_stock_node


def build_plan(strategy: StrategySpec) -> Plan:
    prizes = plan_prizes(strategy.prizes)
    fallback = _unlimited_prize(strategy.fallback_award_id, prizes, "fallback_award_id")
    custom_trees = {
        tree_id: plan_tree(nodes, prizes, f"trees[{index}]")
        for index, (tree_id, nodes) in enumerate(strategy.trees.items())
    }
    trees: list[RuleTree] = []
    for index, spec in enumerate(strategy.prizes):
        if tree := _tree_for(spec, custom_trees, fallback, f"prizes[{index}]"):
            require_stock_node(tree, prizes[index], f"prizes[{index}].tree_id")
            if tree not in trees:
                trees.append(tree)
            prizes[index] = replace(prizes[index], tree=trees.index(tree))
    plan = Plan(
        prizes=tuple(prizes),
        trees=tuple(trees),
        pity=plan_pity(strategy.pity, prizes),
        milestones=plan_milestones(strategy.milestones, prizes),
        fallback=fallback,
        blacklist_prize=_unlimited_prize(strategy.blacklist_award_id, prizes, "blacklist_award_id")
        or fallback,
    )
    for index, nodes in enumerate(strategy.trees.values()):
        check_counted_awards(nodes, f"trees[{index}]")
    return plan


def _tree_for(
    spec: PrizeSpec, custom_trees: dict[str, RuleTree], fallback: Prize | None, field: str
) -> RuleTree | None:
    if spec.tree_id:
        if spec.tree_id not in custom_trees:
            raise invalid(f"{field}.tree_id", f"the strategy has no tree {spec.tree_id!r}")
        if spec.unlock_after:
            raise invalid(f"{field}.unlock_after", "belongs in a node of the prize's tree")
        return custom_trees[spec.tree_id]
    if not (spec.is_limited or spec.unlock_after):
        return None
    if fallback is None:
        raise invalid("fallback_award_id", "is required when a prize has stock or unlock_after")
    return default_tree(spec.unlock_after, fallback)


def _unlimited_prize(award_id: str, prizes: Sequence[Prize], field: str) -> Prize | None:
    """The award's prize, which must have no stock limit, so that it can always be given."""
    prize = prize_for(award_id, prizes, field) if award_id else None
    if prize and prize.limited:
        raise invalid(field, f"award {award_id!r} has stock, so it could run out")
    return prize
