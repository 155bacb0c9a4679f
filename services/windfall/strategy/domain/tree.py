"""The rule tree: named rules, joined by pass and fail edges, that judge a candidate."""

from collections.abc import Mapping
from dataclasses import dataclass

from windfall.strategy.domain.prizes import Prize
from windfall.strategy.domain.rules import FixedAward, Rule, Stock, Unlock
from windfall.strategy.domain.trial import Trial


@dataclass(frozen=True, slots=True)
class Node:
    """A rule, and the names of the nodes that follow it. None ends the trial."""

    rule: Rule
    on_pass: str | None = None
    on_fail: str | None = None


@dataclass(frozen=True, slots=True)
class Tree:
    root: str | None
    nodes: Mapping[str, Node]

    def judge(self, trial: Trial) -> tuple[str, ...]:
        """Walk from the root to an end, and name the nodes that failed on the way."""
        failed: tuple[str, ...] = ()
        name = self.root
        while name is not None:
            node = self.nodes[name]
            if node.rule.passes(trial):
                name = node.on_pass
            else:
                failed += (name,)
                name = node.on_fail
        return failed


def default_tree(fallback: Prize | None) -> Tree:
    """Unlock count, then stock, else the fallback. With no fallback, no prize may have either condition."""
    if fallback is None:
        return Tree(root=None, nodes={})
    return Tree(
        root="unlock",
        nodes={
            "unlock": Node(Unlock(), on_pass="stock", on_fail="fallback"),
            "stock": Node(Stock(), on_fail="fallback"),
            "fallback": Node(FixedAward(fallback)),
        },
    )
