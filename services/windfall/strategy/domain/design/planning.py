from collections.abc import Sequence
from dataclasses import replace

from windfall.strategy.domain.design.guarantees import plan_milestones, plan_pity
from windfall.strategy.domain.design.offers import plan_prizes, prize_for
from windfall.strategy.domain.design.trees import plan_tree, require_stock_node
from windfall.strategy.domain.design.written import Design, Offer, refuse
from windfall.strategy.domain.prizes import Prize
from windfall.strategy.domain.tree import Tree, default_tree
from windfall.strategy.domain.versions import Plan


def draw_up(design: Design) -> Plan:
    prizes = plan_prizes(design.offers)
    fallback = _sure_prize(design.fallback_award_id, prizes, "fallback_award_id")
    named = {
        tree_id: plan_tree(steps, prizes, f"trees[{index}]")
        for index, (tree_id, steps) in enumerate(design.trees.items())
    }
    trees: list[Tree] = []
    for index, offer in enumerate(design.offers):
        if tree := _tree_of(offer, named, fallback, f"prizes[{index}]"):
            require_stock_node(tree, prizes[index], f"prizes[{index}].tree_id")
            if tree not in trees:
                trees.append(tree)
            prizes[index] = replace(prizes[index], tree=trees.index(tree))
    return Plan(
        prizes=tuple(prizes),
        trees=tuple(trees),
        pity=plan_pity(design.pity, prizes),
        milestones=plan_milestones(design.milestones, prizes),
        fallback=fallback,
        blacklist_prize=_sure_prize(design.blacklist_award_id, prizes, "blacklist_award_id") or fallback,
    )


def _tree_of(offer: Offer, named: dict[str, Tree], fallback: Prize | None, field: str) -> Tree | None:
    if offer.tree_id:
        if offer.tree_id not in named:
            raise refuse(f"{field}.tree_id", f"the strategy has no tree {offer.tree_id!r}")
        if offer.unlock_after:
            raise refuse(f"{field}.unlock_after", "belongs in a node of the prize's tree")
        return named[offer.tree_id]
    if offer.stock is None and not offer.unlock_after:
        return None
    if fallback is None:
        raise refuse("fallback_award_id", "is required when a prize has stock or unlock_after")
    return default_tree(offer.unlock_after, fallback)


def _sure_prize(award_id: str, prizes: Sequence[Prize], field: str) -> Prize | None:
    """A prize that can always be given."""
    prize = prize_for(award_id, prizes, field) if award_id else None
    if prize and prize.limited:
        raise refuse(field, f"award {award_id!r} has stock, so it could run out")
    return prize
