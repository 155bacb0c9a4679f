"""A rule tree: named rules, joined by pass and fail edges, that judge a candidate."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from windfall.strategy.domain.prizes import Prize
from windfall.strategy.domain.rules import FixedAward, Rule, Stock, Trial, Unlock


@dataclass(frozen=True, slots=True)
class Node:
    """A rule, and the names of the nodes that follow it. None ends the trial."""

    rule: Rule
    on_pass: str | None = None
    on_fail: str | None = None


class Visit(NamedTuple):
    """One way of coming to a node or, if `name` is None, to an end."""

    name: str | None
    prize: Prize
    in_stock: bool  # the prize has passed a stock node


@dataclass(frozen=True, slots=True)
class Tree:
    root: str
    nodes: Mapping[str, Node]

    def judge(self, trial: Trial) -> tuple[str, ...]:
        """Walk from the root to an end, and name the nodes that failed on the way."""
        failed: tuple[str, ...] = ()
        name: str | None = self.root
        while name is not None:
            node = self.nodes[name]
            if node.rule.passes(trial):
                name = node.on_pass
            else:
                failed += (name,)
                name = node.on_fail
        return failed

    def visits(self, candidate: Prize) -> set[Visit]:
        """All that can become of a candidate, whatever the rules answer."""
        seen: set[Visit] = set()
        waiting = [Visit(self.root, candidate, in_stock=False)]
        while waiting:
            if (visit := waiting.pop()) not in seen:
                seen.add(visit)
                waiting += self._next(visit)
        return seen

    def conditions(self) -> Iterator[Rule]:
        """The rules that a candidate passes on its way to being won."""
        name: str | None = self.root
        while name is not None and not isinstance(self.nodes[name].rule, FixedAward):
            yield self.nodes[name].rule
            name = self.nodes[name].on_pass

    def _next(self, visit: Visit) -> list[Visit]:
        if visit.name is None:
            return []
        node = self.nodes[visit.name]
        passed, failed = visit._replace(name=node.on_pass), visit._replace(name=node.on_fail)
        match node.rule:
            case FixedAward(prize):
                return [Visit(node.on_pass, prize, in_stock=False)]
            case Stock():
                return [passed._replace(in_stock=True), *([failed] if visit.prize.limited else [])]
        return [passed, failed]


def default_tree(unlock_after: int, fallback: Prize) -> Tree:
    """Unlock count, then stock, else the fallback."""
    nodes = {
        "unlock": Node(Unlock(unlock_after), on_pass="stock", on_fail="fallback"),
        "stock": Node(Stock(), on_fail="fallback"),
        "fallback": Node(FixedAward(fallback)),
    }
    return Tree("unlock", nodes)
