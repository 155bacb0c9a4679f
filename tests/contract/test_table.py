"""What needs no deployment: the table is whole, and the suite's own checks can fail."""

import re

import pytest

from driver.descriptors import METHODS
from tests.contract import comments, largest
from tests.contract.cases import CASES, gaps
from tests.contract.deployment import Failure, check
from tests.contract.fence import fence
from tests.contract.shapes import pages, request_of
from windfall.client import AsyncClient, Client
from windfall.client.stub import Listing, Rpc, Stream


def test_every_rpc_has_a_whole_case():
    assert gaps(METHODS, CASES) == []


def test_every_rpc_has_a_largest_case():
    assert largest.gaps(METHODS, largest.LARGEST) == []


def test_a_new_rpc_with_no_largest_case_is_a_gap_and_so_is_a_new_list():
    changed = METHODS | {"credit.Gift": METHODS["credit.Grant"], "credit.Spend": METHODS["award.AddCodes"]}
    assert largest.gaps(changed, largest.LARGEST) == [
        "credit.Spend takes a list, so its usual case is not its largest",
        "credit.Gift has no largest case",
    ]


def test_the_walk_covers_every_rpc_in_the_protos():
    assert {method.full_name for method in METHODS.values()} == comments.declared_rpcs()


def test_a_new_rpc_with_no_case_is_a_gap():
    assert gaps(METHODS | {"credit.Gift": METHODS["credit.Grant"]}, CASES) == ["credit.Gift has no case"]


@pytest.mark.parametrize(
    ("rpc", "part"),
    [("credit.Grant", "other"), ("credit.ListEntries", "items"), ("admin.GetDeadLetter", "because")],
)
def test_so_is_a_case_with_a_part_missing(rpc, part):
    assert gaps(METHODS, CASES | {rpc: CASES[rpc]._replace(**{part: None})}) == [f"{rpc} needs `{part}`"]


def test_each_reason_ends_with_a_plain_list_of_its_metadata():
    keys = {key for reason in comments.REASONS for key in comments.metadata_of(reason)}
    assert "price" in keys and [key for key in keys if not key.isidentifier()] == []


def test_every_list_and_search_has_pages():
    lists = [method for method in METHODS.values() if method.name.startswith(("List", "Search"))]
    assert lists and [method.name for method in lists if not pages(method)] == []


@pytest.mark.parametrize("kind", [Client, AsyncClient])
async def test_the_client_has_a_method_for_every_rpc(kind):
    client = kind()  # it connects only when it is called
    for rpc, method in METHODS.items():
        stub, name = getattr(client, rpc.partition(".")[0]), re.sub(r"\B([A-Z])", r"_\1", method.name).lower()
        declared = vars(type(stub))[name]
        assert callable(getattr(stub, name)) and declared.method is method
        # A listing gives only the items, so it would hide any other field of a page.
        is_listing = pages(method) and len(method.output_type.fields) == 2
        assert type(declared) is (Listing if is_listing else Stream if method.server_streaming else Rpc), rpc
        gives = method.output_type.fields[0].message_type if is_listing else method.output_type
        assert declared.gives.DESCRIPTOR is gives, rpc


@pytest.mark.parametrize(
    ("code", "reason", "metadata", "complaint"),
    [
        ("INTERNAL", "INTERNAL", {}, "INTERNAL"),
        ("FAILED_PRECONDITION", "WRONG_DAY", {"expected": "", "today": ""}, "doesn't list"),
        ("ALREADY_EXISTS", "REQUEST_ID_REUSED", {"request_id": ""}, "doesn't list"),
        ("ABORTED", "NOT_FOUND", {"kind": "", "id": ""}, "wrong code"),
        ("NOT_FOUND", "NOT_FOUND", {"kind": ""}, "metadata missing"),
    ],
)
def test_an_undocumented_failure_is_caught(code, reason, metadata, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check("redpacket.BatchGrab", Failure(code, reason, metadata, ""))


@pytest.mark.parametrize(
    ("rpc", "field", "theirs"),
    [
        ("admin.SetToggle", "key", "degrade.draw"),
        ("admin.DiscardDeadLetter", "dead_letter_id", "7"),
        ("activity.PauseActivity", "activity_id", "spring"),
        ("rebate.CheckIn", "behavior", ""),
        ("credit.EraseUser", "user_id", "ann"),
        ("admin.EraseUserData", "user_id", "ann"),
        ("credit.ClawBack", "user_id", "ann"),
        ("award.VoidWin", "draw_id", "7"),
        ("award.GrantAward", "award_id", "car"),
        ("strategy.ReturnStock", "draw_id", "7"),
        ("activity.RefundExchange", "order_id", "7"),
        ("activity.Redeem", "item_id", "car"),
        ("activity.ReturnItem", "draw_id", "7"),
        ("award.CancelRedemption", "order_id", "7"),
        ("award.ReserveCodes", "award_id", "voucher"),
        ("activity.EndCampaign", "campaign", "spring"),
        ("rebate.CloseRebates", "campaign", "spring"),
        ("redpacket.CloseRains", "campaign", "spring"),
    ],
)
def test_a_generated_write_cannot_name_what_is_not_ours(rpc, field, theirs):
    request = fence(request_of(METHODS[rpc], **{field: theirs}), request_of(METHODS[rpc]), "RUN", "MARK")
    assert "MARK" in getattr(request, field)


@pytest.mark.parametrize(("rpc", "field"), [("credit.PutUnit", "unit"), ("activity.PutItem", "item")])
@pytest.mark.parametrize("theirs", ["points", "CNY"])
def test_nor_can_it_replace_a_unit_or_an_item(rpc, field, theirs):
    request, valid = (request_of(METHODS[rpc], **{field: {"id": id}}) for id in (theirs, "ours-RUN-1"))
    assert "MARK" in getattr(fence(request, valid, "RUN", "MARK"), field).id


@pytest.mark.parametrize("rpc", ["credit.FreezeUsers", "credit.UnfreezeUsers"])
def test_nor_can_it_in_a_list(rpc):
    request = request_of(METHODS[rpc], user_ids=["ann", "user-RUN-1", "bob"])
    fenced = fence(request, request_of(METHODS[rpc]), "RUN", "MARK")
    assert fenced.user_ids == ["aMARKn", "user-RUN-1", "bMARKb"]


@pytest.mark.parametrize(
    ("user_id", "changes", "service"), [("ours", 1, "award"), ("ours", 2, "credit"), ("ann", 1, "credit")]
)
def test_a_generated_freeze_reaches_a_services_copy_only_if_credit_stored_it(user_id, changes, service):
    def freeze(**state):
        return request_of(METHODS["admin.ApplyFreezes"], service="award", states=[state])

    request, valid = freeze(user_id=user_id, changes=changes), freeze(user_id="ours", changes=1)
    assert fence(request, valid, "RUN", "MARK").service == service
