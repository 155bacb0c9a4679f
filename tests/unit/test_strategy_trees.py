import pytest

from tests.unit.strategies import awards, play, prize, version
from windfall.errors import InvalidArgument
from windfall.strategy.domain.design import Step
from windfall.strategy.domain.rules import MaxWins, Stock, Unlock

POINTS = Step("points", "points")


def with_tree(*steps, **lamp):
    offers = prize("lamp", 1, **{"stock": 9, "tree_id": "t"} | lamp), prize("mug", 0, stock=9)
    return version(*offers, trees={"t": steps})


def test_a_tree_walks_its_edges_and_names_the_nodes_that_failed():
    rules = with_tree(
        Step("warm", Unlock(1), "once", "points"),
        Step("once", MaxWins(2), "stocked", "mug"),
        Step("mug", "mug", "stocked"),
        Step("stocked", Stock(), on_fail="points"),
        POINTS,
    )
    decided = play(rules, 5, {"lamp": 9, "mug": 1})
    assert awards(decided) == ["points", "lamp", "lamp", "mug", "points"]
    assert [r.failed_rules for r in decided.results] == [("warm",), (), (), ("once",), ("once", "stocked")]
    assert [r.stock_taken for r in decided.results] == [False, True, True, True, False]
    assert decided.state == {"won:lamp": 2}


def test_stock_is_not_taken_for_a_prize_that_a_later_node_turns_down():
    rules = with_tree(
        Step("stocked", Stock(), "once", "points"), Step("once", MaxWins(1), "", "points"), POINTS
    )
    assert [result.stock_taken for result in play(rules, 3).results] == [True, False, False]


@pytest.mark.parametrize(
    ("steps", "field", "cause"),
    [
        ([Step("a", Stock(), "b", "b"), Step("b", MaxWins(1), "", "a")], "trees[0].nodes[0]", "a → b → a"),
        ([Step("a", Stock(), "", "a")], "trees[0].nodes[0]", "cycle"),
        ([Step("a", Stock())], "trees[0].nodes[0].on_fail", "dead end"),
        ([Step("a", Stock(), "nowhere", "points"), POINTS], "trees[0].nodes[0].on_pass", "dead end"),
        ([POINTS, Step("a", Stock(), "", "points")], "trees[0].nodes[1]", "no edge leads"),
        ([POINTS, POINTS], "trees[0].nodes[1].name", "earlier node"),
        ([Step("a", "points", "", "points"), POINTS], "trees[0].nodes[0].on_fail", "can't fail"),
        ([Step("a", MaxWins(1), "", "points"), POINTS], "prizes[0].tree_id", "'lamp', which is limited"),
        ([Step("a", Stock(), "", "mug"), Step("mug", "mug")], "prizes[0].tree_id", "'mug', which is limited"),
        (
            [Step("a", Stock(), "", "b"), Step("b", MaxWins(1), "", "points"), POINTS],
            "prizes[0].tree_id",
            "'lamp', which is limited",
        ),
    ],
)
def test_a_tree_that_could_hang_or_oversell_is_refused(steps, field, cause):
    with pytest.raises(InvalidArgument, match=cause) as refusal:
        with_tree(*steps)
    assert refusal.value.metadata["field"] == f"strategy.{field}"


@pytest.mark.parametrize(
    ("lamp", "field"), [({"tree_id": "u"}, "tree_id"), ({"unlock_after": 1}, "unlock_after")]
)
def test_a_prize_must_fit_its_tree(lamp, field):
    with pytest.raises(InvalidArgument) as refusal:
        with_tree(POINTS, **lamp)
    assert refusal.value.metadata["field"] == f"strategy.prizes[0].{field}"
