"""Checking and planning custom rule trees. Every walk must end, and none may skip the check of stock."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from windfall.raffle.domain.draws import Prize
from windfall.raffle.domain.rules.fixed_award import FixedAwardRule
from windfall.raffle.domain.rules.max_wins import MaxWinsRule
from windfall.raffle.domain.tree import RuleTree, TreeNode
from windfall.strategy.domain.planning.prizes import prize_for
from windfall.strategy.domain.planning.specs import NodeSpec, check_among, invalid


def plan_tree(specs: Sequence[NodeSpec], prizes: Sequence[Prize], field: str) -> RuleTree:
    names = [spec.name for spec in specs]
    nodes: dict[str, TreeNode] = {}
    for index, spec in enumerate(specs):
        node_field = f"{field}.nodes[{index}]"
        if spec.name in nodes:
            raise invalid(f"{node_field}.name", f"{spec.name!r} is the name of an earlier node")
        _check_edges(spec, names, node_field)
        rule = spec.rule
        if isinstance(rule, FixedAwardRule):
            rule = FixedAwardRule(prize_for(rule.prize.award_id, prizes, f"{node_field}.award_id"))
        nodes[spec.name] = TreeNode(rule, spec.on_pass or None, spec.on_fail or None)

    successors = {spec.name: {spec.on_pass, spec.on_fail} - {""} for spec in specs}
    try:
        TopologicalSorter(successors).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        raise invalid(
            f"{field}.nodes[{names.index(cycle[0])}]", f"is in a cycle: {' → '.join(cycle)}"
        ) from None
    reached = {names[0]}.union(*successors.values())
    for index, name in enumerate(names):
        if name not in reached:
            raise invalid(f"{field}.nodes[{index}]", f"no edge leads to {name!r}; the first node is the root")
    return RuleTree(names[0], nodes)


def require_stock_node(tree: RuleTree, candidate: Prize, field: str) -> None:
    ends = [visit for visit in tree.possible_visits(candidate) if visit.name is None]
    if unchecked := [end.prize.award_id for end in ends if end.prize.limited and not end.in_stock]:
        raise invalid(field, f"can give {min(unchecked)!r}, which is limited, without passing a stock node")


def check_counted_awards(specs: Sequence[NodeSpec], field: str) -> None:
    for index, spec in enumerate(specs):
        if isinstance(spec.rule, MaxWinsRule):
            among = f"{field}.nodes[{index}].among_award_ids"
            check_among(spec.rule.among, spec.rule.among, among, "")  # another segment's strategy may give it


def _check_edges(spec: NodeSpec, names: Sequence[str], field: str) -> None:
    for edge, target in (("on_pass", spec.on_pass), ("on_fail", spec.on_fail)):
        if target and target not in names:
            raise invalid(f"{field}.{edge}", f"is a dead end: the tree has no node {target!r}")
    if isinstance(spec.rule, FixedAwardRule) and spec.on_fail:
        raise invalid(f"{field}.on_fail", "is never taken: a fixed award can't fail")
    if not isinstance(spec.rule, FixedAwardRule) and not spec.on_fail:
        raise invalid(f"{field}.on_fail", "is required, or a draw that fails here is at a dead end")
