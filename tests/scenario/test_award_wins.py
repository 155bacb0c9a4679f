import pytest

from tests.harness import invalid
from tests.scenario.rebates import Promotion
from windfall.api.activity.v1.events_pb2 import DrawFinished
from windfall.api.award.v1 import award_pb2 as pb
from windfall.api.award.v1.events_pb2 import CreditAwarded
from windfall.award.tables import wins
from windfall.errors import NotFound

SEVEN_POINTS = {"credit": {"min": 7}}


def draw(promotion, user, count=1):
    """Returns the results once their wins are recorded."""
    activity = promotion.client.activity
    for _ in range(count):
        activity.grant_draws(user_id=user, sku_id=promotion.id)
    results = activity.draw(user_id=user, activity_id=promotion.id, count=count).results
    promotion.suite.wait_for_events()
    return results


def test_a_credit_prize_is_recorded_and_paid(suite, client):
    user, promotion = suite.new(), Promotion(suite, title="红包", credit={"unit": "CNY", "min": 1, "max": 99})
    [result] = draw(promotion, user)
    win = client.award.get_win(user_id=user, draw_id=result.draw_id).win
    for field in ("draw_id", "draw_number", "prize_id", "award_id", "kind", "title", "unit", "amount"):
        assert getattr(win, field) == getattr(result, field)
    assert (win.state, win.activity_id, win.campaign) == (pb.WIN_STATE_DELIVERED, promotion.id, promotion.id)
    assert win.draw_time == client.activity.get_draw(draw_id=win.draw_id).draw.draw_time
    [entry] = client.credit.list_entries(user_id=user)
    assert (entry.unit, entry.amount, entry.campaign) == ("CNY", result.amount, promotion.id)
    assert (entry.source.kind, entry.source.id) == ("prize", result.draw_id)


@pytest.mark.parametrize(
    ("terms", "kind", "state"),
    [
        ("code", pb.AWARD_KIND_CODE, pb.WIN_STATE_PENDING),
        ("physical", pb.AWARD_KIND_PHYSICAL, pb.WIN_STATE_UNCLAIMED),
        ("nothing", pb.AWARD_KIND_NOTHING, pb.WIN_STATE_DELIVERED),
    ],
)
def test_other_kinds_are_recorded_and_pay_nothing(suite, client, terms, kind, state):
    user = suite.new()
    draw(Promotion(suite, **{terms: {}}), user)
    [win] = client.award.list_wins(user_id=user)
    assert (win.kind, win.state, suite.balance(user)) == (kind, state, 0)


def test_a_win_keeps_the_terms_that_it_was_drawn_under(suite, client):
    user, promotion = suite.new(), Promotion(suite, title="Points", **SEVEN_POINTS)
    client.award.put_award(award=pb.Award(id=promotion.id, title="Lamp", physical={}))
    draw(promotion, user)
    [win] = client.award.list_wins(user_id=user)
    assert (win.title, win.kind, suite.balance(user)) == ("Points", pb.AWARD_KIND_CREDIT, 7)


def test_events_delivered_three_times_make_one_win_and_one_payment(suite, client):
    user = suite.new()
    draw(Promotion(suite, **SEVEN_POINTS), user)
    [win] = client.award.list_wins(user_id=user)
    facts = {field: getattr(win, field) for field in ("draw_id", "user_id", "unit", "amount", "campaign")}
    finished = DrawFinished(**facts, award=pb.Award(id=win.award_id, **SEVEN_POINTS))
    with suite.corrupted(wins, *suite.rows(wins, user_id=user), title="kept"):
        suite.emit("activity", user, *[finished] * 3)
        assert [each.title for each in client.award.list_wins(user_id=user)] == ["kept"]
    suite.emit("award", user, *[CreditAwarded(**facts)] * 3)
    assert suite.balance(user) == 7


def test_wins_are_listed_latest_first_and_can_be_filtered(suite, client):
    user, points, lamps = suite.new(), Promotion(suite, **SEVEN_POINTS), Promotion(suite, physical={})
    paid, owed = ([r.draw_id for r in draw(each, user, 5)][::-1] for each in (points, lamps))

    def listed(**filters):
        return [win.draw_id for win in client.award.list_wins(user_id=user, page_size=3, **filters)]

    assert listed() == owed + paid
    assert listed(activity_id=points.id) == listed(kind=pb.AWARD_KIND_CREDIT) == paid
    assert listed(state=pb.WIN_STATE_UNCLAIMED) == owed
    assert listed(activity_id=points.id, state=pb.WIN_STATE_UNCLAIMED) == []


def test_a_win_is_found_only_under_its_winner(suite, client):
    [result] = draw(Promotion(suite), suite.new())
    with pytest.raises(NotFound):
        client.award.get_win(user_id=suite.new(), draw_id=result.draw_id)


@pytest.mark.parametrize(
    ("field", "value"),
    [("user_id", ""), ("activity_id", " a"), ("kind", 9), ("state", 9), ("page_token", "nonsense")],
)
def test_a_bad_filter_names_its_field(client, field, value):
    with invalid(field):
        list(client.award.list_wins(**{"user_id": "ada", field: value}))


def test_the_audit_catches_each_corruption(suite):
    user = suite.new()
    draw(Promotion(suite, **SEVEN_POINTS), user)
    [win] = suite.rows(wins, user_id=user)

    assert suite.caught(wins, win, award_id="another") == {"wins"}
    assert suite.caught(wins, win, unit="CNY") == {"ledger"}
    assert suite.caught(wins, win) == {"wins", "ledger"}
