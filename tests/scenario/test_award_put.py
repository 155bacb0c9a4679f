import pytest

from tests.harness import at_once, invalid
from windfall.api.award.v1 import award_pb2 as pb
from windfall.api.catalog.v1.catalog_pb2 import CHANGE_CREATED, CHANGE_UNCHANGED, CHANGE_UPDATED
from windfall.errors import EtagMismatch, NotFound, OwnedByAnotherCampaign


def test_an_award_comes_back_with_its_defaults(suite, client):
    shown = {"id": suite.new("award"), "title": "积分 🧧", "image": "a.png", "metadata": {"colour": "red"}}
    put = client.award.put_award(award=pb.Award(**shown, credit={"min": 5}))
    got = client.award.get_award(award_id=shown["id"])
    whole = pb.Award(**shown, credit={"unit": "points", "min": 5, "max": 5})
    assert (put.change, put.award, got.award, got.etag) == (CHANGE_CREATED, whole, whole, put.etag)
    assert client.award.put_award(award=whole).change == CHANGE_UNCHANGED


@pytest.mark.parametrize("kind", ["code", "physical", "nothing"])
def test_terms_with_no_fields_keep_their_kind(suite, client, kind):
    award = pb.Award(id=suite.new("award"), **{kind: {}})
    client.award.put_award(award=award)
    assert client.award.get_award(award_id=award.id).award.WhichOneof("terms") == kind


def test_one_of_many_changes_under_an_etag_wins(suite, client):
    award_id = suite.new("award")
    etag = client.award.put_award(award=pb.Award(id=award_id, nothing={})).etag
    outcomes = at_once(
        lambda n: client.award.put_award(award=pb.Award(id=award_id, title=str(n), code={}), etag=etag),
        range(10),
    )
    [winner] = [each for each in outcomes if not isinstance(each, EtagMismatch)]
    assert (winner.change, winner.award) == (CHANGE_UPDATED, client.award.get_award(award_id=award_id).award)


def test_only_its_campaign_changes_an_award(suite, client):
    award_id = suite.new("award")
    client.award.put_award(award=pb.Award(id=award_id, campaign="spring", code={}))
    with pytest.raises(OwnedByAnotherCampaign):
        client.award.put_award(award=pb.Award(id=award_id, campaign="autumn", nothing={}))
    assert client.award.get_award(award_id=award_id).award.campaign == "spring"


def test_validate_only_stores_nothing(suite, client):
    award = pb.Award(id=suite.new("award"), code={})
    assert client.award.put_award(award=award, validate_only=True).change == CHANGE_CREATED
    with pytest.raises(NotFound):
        client.award.get_award(award_id=award.id)


@pytest.mark.parametrize(
    ("field", "change"),
    [
        ("id", {"id": ""}),
        ("campaign", {"campaign": " spring"}),
        ("title", {"title": "x" * 257}),
        ("description", {"description": "x" * 2049}),
        ("metadata", {"metadata": {str(n): "" for n in range(33)}}),
        ("terms", {"credit": None}),
        ("credit.min", {"credit": {}}),
        ("credit.min", {"credit": {"min": -1, "max": 5}}),
        ("credit.max", {"credit": {"min": 5, "max": 4}}),
        ("credit.max", {"credit": {"min": 5, "max": 10**15 + 1}}),
        ("credit.unit", {"credit": {"min": 5, "unit": "gold"}}),
    ],
)
def test_a_bad_award_names_its_field_and_is_not_stored(suite, client, field, change):
    award_id = suite.new("award")
    with invalid(f"award.{field}"):
        client.award.put_award(award=pb.Award(**{"id": award_id, "credit": {"min": 1}} | change))
    with pytest.raises(NotFound):
        client.award.get_award(award_id=award_id)


def test_an_award_and_its_id_are_required(client):
    with invalid("award"):
        client.award.put_award()
    with invalid("award_id"):
        client.award.get_award()
