"""Custom rule trees: every walk must come to an end, and no end may give what is not in stock."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from windfall.strategy.domain.design.offers import prize_for
from windfall.strategy.domain.design.written import Step, refuse
from windfall.strategy.domain.prizes import Prize
from windfall.strategy.domain.rules import FixedAward
from windfall.strategy.domain.tree import Node, Tree


def plan_tree(steps: Sequence[Step], prizes: Sequence[Prize], field: str) -> Tree:
    names = [step.name for step in steps]
    nodes: dict[str, Node] = {}
    for index, step in enumerate(steps):
        at = f"{field}.nodes[{index}]"
        if step.name in nodes:
            raise refuse(f"{at}.name", f"{step.name!r} is the name of an earlier node")
        _check_edges(step, names, at)
        rule = step.rule
        if isinstance(rule, str):
            rule = FixedAward(prize_for(rule, prizes, f"{at}.award_id"))
        nodes[step.name] = Node(rule, step.on_pass or None, step.on_fail or None)

    follows = {step.name: {step.on_pass, step.on_fail} - {""} for step in steps}
    try:
        TopologicalSorter(follows).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        raise refuse(
            f"{field}.nodes[{names.index(cycle[0])}]", f"is in a cycle: {' → '.join(cycle)}"
        ) from None
    reached = {names[0]}.union(*follows.values())
    for index, name in enumerate(names):
        if name not in reached:
            raise refuse(f"{field}.nodes[{index}]", f"no edge leads to {name!r}; the first node is the root")
    return Tree(names[0], nodes)


def require_stock_node(tree: Tree, candidate: Prize, field: str) -> None:
    ends = [visit for visit in tree.visits(candidate) if visit.name is None]
    if unchecked := [end.prize.award_id for end in ends if end.prize.limited and not end.in_stock]:
        raise refuse(field, f"can give {min(unchecked)!r}, which is limited, without passing a stock node")


def _check_edges(step: Step, names: Sequence[str], field: str) -> None:
    for edge, target in (("on_pass", step.on_pass), ("on_fail", step.on_fail)):
        if target and target not in names:
            raise refuse(f"{field}.{edge}", f"is a dead end: the tree has no node {target!r}")
    if isinstance(step.rule, str) and step.on_fail:
        raise refuse(f"{field}.on_fail", "is never taken: a fixed award can't fail")
    if not isinstance(step.rule, str) and not step.on_fail:
        raise refuse(f"{field}.on_fail", "is required, or a draw that fails here is at a dead end")
