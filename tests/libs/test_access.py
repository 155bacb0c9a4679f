import time

import jwt
import pytest
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from driver.descriptors import METHODS, call
from tests.conftest import TEST_SETTINGS
from tests.harness import Suite, at_once, certificates, eventually
from tests.harness.activities import Fair
from tests.harness.forking import windfall
from tests.harness.lottery import Tombola
from tests.harness.packets import send
from tests.harness.shop import Stall
from windfall.api.activity.v1.activity_pb2 import ACTIVITY_STATE_DRAFT, ITEM_STATE_CLOSED
from windfall.api.redpacket.v1.redpacket_pb2 import OUTCOME_NOT_ELIGIBLE, OUTCOME_WON
from windfall.client import Client, Tls
from windfall.errors import NotFound, NotInSegment, PermissionDenied, Unauthenticated, Unavailable
from windfall.rpc.access import Authenticator, UserRules, roles_of
from windfall.settings import Settings
from windfall.tokens import ROLES, Keys
from windfall.wire import ACTOR_HEADER

NEW, OLD = "n" * 32, "o" * 32

# Written out again here, so that a slip in a proto can't widen a role unnoticed.
USERS_READ = "GetQuota ListPrizes GetDraw ListDraws ListSkus GetSku ListActivities ListQuotas ListWins GetWin"
USERS_READ += " GetBalance ListBalances ListEntries GetCheckIn ListRebateOrders GetPacket ListGrabs"
USERS_READ += " BatchGetPackets ListVersions GetVersion ListSkuOrders ListUserPackets WatchWins"
USERS_READ += " ListHistory GetUnit ListItems ListRedemptions"
USERS_READ += " GetLottery ListLotteries ListLotteryEntrants ListLotteryWinners ListLotteryEntries"
USERS_READ += " GetCheckInCalendar ListTasks GetCaller"
STAFF_READ = f"{USERS_READ} GetActivity ListDeliveries GetCodePool GetBudget GetRebate GetRain GetStrategy"
STAFF_READ += " CountDraws GetAward GetCurrentVersion GetOdds SearchRecords GetTotals ListBlacklistEntries"
STAFF_READ += " GetVersionAward ListAwards ListBudgets ListRebates ListRains ListStrategies ListFrozenUsers"
STAFF_READ += " RankUsers GetItem ListUnits GetStock ListStocks"
OPERATORS_READ = f"{STAFF_READ} SumRecords FindRequest ListToggles GetToggle ListDeadLetters GetDeadLetter"
OPERATORS_READ += " ListLogEntries"
PLAY = "Draw BatchDraw Exchange Spend CheckIn MakeUpCheckIn Send Grab BatchGrab ClaimWin Redeem EnterLottery"
ALLOWED = {
    "user": f"{USERS_READ} {PLAY}",
    "service": f"{STAFF_READ} {PLAY} GrantDraws Grant Refund ReportBehavior ReverseBehavior ClosePacket"
    " ShipWin UpdateBlacklist",
    "support": OPERATORS_READ,
    "admin": f"{OPERATORS_READ} PutActivity PauseActivity ResumeActivity PutAward AddCodes RetryDelivery"
    " WithdrawCodes"
    " CompensateWin ClaimWin ShipWin PutBudget PutRebate PutRain ClosePacket PutStrategy UpdateBlacklist"
    " RetireVersion RevealSeed SetToggle UnsetToggle ReplayDeadLetter DiscardDeadLetter"
    " FreezeUsers UnfreezeUsers EraseUser ClawBack VoidWin GrantAward EndCampaign RefundExchange"
    " PutUnit PutItem CancelRedemption PutStock"
    " PutLottery ImportEntrants CloseLottery DrawLottery ReplaceWinner CancelLottery",
    "fulfilment": "GetWin ListDeliveries ShipWin RetryDelivery GetCaller",
    "internal": "GetLottery ListLotteryWinners VoidWin"
    " Grant Spend Refund Reclaim RefillBudget AdjustBudget GrantDraws RevokeDraws GetSku"
    " CountDraws DrainVersion GetAward GetCurrentVersion GetOdds BatchRoll GetActivity ListActivities"
    " ListSkus ListDeadLetters GetDrawnVersions GetBudget ListVersions GetBudgetUpdates ListEntries"
    " VoidWin DescribeSources FindFundedRains"
    " GetVersionAward GetVersionWithSeed ApplyFreezes EraseUserData CloseRains CloseRebates ReturnStock"
    " GetUnit ListBalances ListBudgets ListRedemptions ReturnItem ReserveCodes CountFreeCodes"
    " GetStock ReserveStock",
}
# The least that the fulfilment role has to say, as it may not retry anything but a parcel.
LEAST = {"award.RetryDelivery": {"resend": True}}
# A user may call these, though their requests name no user. They read what is public, or check the owner
# of what they read themselves, as GetDraw does.
NAME_NO_USER = {
    "activity.GetDraw",
    "activity.ListActivities",
    "activity.ListLotteries",
    "activity.ListLotteryEntrants",
    "activity.ListLotteryWinners",
    "admin.GetCaller",
    "credit.GetUnit",
    "query.WatchWins",
    "redpacket.GetPacket",
    "redpacket.ListGrabs",
    "strategy.GetVersion",
    "strategy.ListVersions",
}


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with Suite(
        Settings(data=tmp_path_factory.mktemp("data"), jwt_secrets=[NEW, OLD], **TEST_SETTINGS)
    ) as suite:
        yield suite


def failure(client, name, **fields):
    [outcome] = at_once(lambda _: call(client, name, **fields), [0])
    return type(outcome)


def token(key=NEW, algorithm="HS256", **changes):
    claims = {"sub": "shop", "role": "service", "aud": "windfall", "exp": time.time() + 60} | changes
    return jwt.encode({name: value for name, value in claims.items() if value is not None}, key, algorithm)


def before_expiry(guarded, use, **claims):
    """Use a short-lived token, and wait until it has expired. A machine too slow for one gets a longer."""
    for seconds in (2, 8, 32):
        expires = int(time.time()) + seconds
        client = guarded.client_of("shop", token=token(exp=expires, **claims))
        [used] = at_once(use, [client])
        if not isinstance(used, Unauthenticated):
            eventually(lambda expires=expires: time.time() > expires, 60)
            return client, used
    raise used


@pytest.mark.parametrize("role", ROLES)
def test_every_rpc_with_every_role(guarded, role):
    client = guarded.client_of("windfall.x" if role == "internal" else "ann", [role])
    admitted = {
        name for name in METHODS if failure(client, name, **LEAST.get(name, {})) is not PermissionDenied
    }
    assert admitted == {name for name in METHODS if name.partition(".")[2] in ALLOWED[role].split()}


@pytest.mark.parametrize("roles", [["fulfilment"], ["fulfilment", "support"]], ids="+".join)
def test_a_warehouse_may_resend_a_parcel_but_not_retry_a_delivery(guarded, roles):
    warehouse, win = (
        guarded.client_of("depot", roles),
        {"request_id": "r", "user_id": "ann", "draw_id": "none"},
    )
    assert failure(warehouse, "award.RetryDelivery", **win) is PermissionDenied
    assert failure(warehouse, "award.RetryDelivery", **win, resend=True) is NotFound


def test_a_users_segments_come_from_their_token_and_never_from_their_request(guarded):
    fair = Fair(guarded)
    fair.put(segments=["vip"], free_per_day=5)
    made = windfall(
        "token", "--subject", "bob", "--role", "user", "--segment", "vip", env={"WINDFALL_JWT_SECRETS": NEW}
    )
    ann, bob = guarded.client_of("ann", ["user"]), guarded.client_of("bob", token=made.strip())
    assert failure(ann, "activity.Draw", request_id="r", user_id="ann", activity_id=fair.id) is NotInSegment
    choosing = fair.request("ann", request_id="r", segments=["vip"])
    assert failure(ann, "activity.BatchDraw", requests=[choosing]) is PermissionDenied
    bob.activity.draw(user_id="bob", activity_id=fair.id)
    assert [each.segment for each in fair.draws("bob")] == ["vip"]
    assert [len(list(each.activity.list_activities(campaign=fair.id))) for each in (ann, bob)] == [0, 1]


def test_a_user_sees_their_own_segments_tasks_and_no_calendar_but_a_check_ins(guarded):
    task = {"task": {"period": "PERIOD_EVER", "times": 1}, "rewards": [{"credit": {"amount": 1}}]}
    guarded.client.rebate.put_rebate(
        rebate={"id": "vip", "behavior": "check_in_vip", "segments": ["vip"], **task}
    )
    ann, bob = (
        guarded.client_of(id, token=token(sub=id, role="user", segments=own))
        for id, own in (("ann", None), ("bob", ["vip"]))
    )
    assert len(bob.rebate.check_in(user_id="bob", behavior="check_in_vip").rewards) == 1
    assert [task.completed for task in bob.rebate.list_tasks(user_id="bob")] == [True]
    assert list(ann.rebate.list_tasks(user_id="ann")) == []
    assert failure(ann, "rebate.ListTasks", user_id="ann", all_segments=True) is PermissionDenied
    payment = {"user_id": "ann", "behavior": "payment"}
    assert failure(ann, "rebate.GetCheckInCalendar", **payment) is PermissionDenied
    assert (
        failure(ann, "rebate.MakeUpCheckIn", **payment, request_id="r", day="2026-01-01") is PermissionDenied
    )


def test_no_user_may_set_any_requests_segments():
    requests = {method.input_type for method in METHODS.values() if "user" in roles_of(method)}
    with_segments = [each for each in requests if "segments" in each.fields_by_name]
    assert with_segments and all("segments" in UserRules(each).not_for_users for each in with_segments)


def test_a_draft_is_to_a_user_what_an_unknown_id_is(guarded):
    fair = Fair(guarded, price=5)
    fair.put(state=ACTIVITY_STATE_DRAFT)
    fair.grant("ann")
    ann = guarded.client_of("ann", ["user"])

    def answers(activity_id, sku_id):
        by_activity = {key: {"activity_id": activity_id} for key in ["ListPrizes", "ListSkus", "GetQuota"]}
        requests = by_activity | {
            "Draw": {"activity_id": activity_id, "request_id": "r"},
            "Exchange": {"sku_id": sku_id, "request_id": "r"},
            "GetSku": {"sku_id": sku_id},
        }
        errors = at_once(
            lambda name: call(ann, f"activity.{name}", user_id="ann", **requests[name]), requests
        )
        return [(type(each), each.metadata["kind"]) for each in errors]

    unknown = [(NotFound, "activity")] * 4 + [(NotFound, "sku")] * 2
    assert answers(fair.id, fair.sku) == answers("unknown", "unknown") == unknown
    assert fair.id not in [each.activity_id for each in ann.activity.list_quotas(user_id="ann")]
    assert fair.wheel("ann").why_no_draws == "draft"  # staff still see it
    fair.put()
    assert ann.activity.list_prizes(activity_id=fair.id, user_id="ann").prizes[0].rate_now == "100%"


def test_support_has_no_call_with_a_side_effect():
    levels = {
        m.GetOptions().idempotency_level for m in METHODS.values() if m.name in ALLOWED["support"].split()
    }
    assert levels == {METHODS["credit.GetBalance"].GetOptions().NO_SIDE_EFFECTS}


def test_every_rpc_needs_a_token(guarded):
    client = guarded.client_of("windfall.rebate", ["internal"], token="")
    assert {failure(client, name) for name in METHODS} == {Unauthenticated}


async def test_an_rpc_with_no_declared_role_is_denied(guarded):
    with pytest.raises(PermissionDenied):
        await Authenticator(Keys(guarded.settings)).admit(
            {"authorization": f"Bearer {token(role='admin')}"}, frozenset()
        )


def test_every_request_that_a_user_may_send_declares_its_acting_user():
    def declares_one(rules):
        return bool(rules.acting_user) or any(map(declares_one, rules.nested.values()))

    for_users = {name: method for name, method in METHODS.items() if "user" in roles_of(method)}
    undeclared = {
        name for name, method in for_users.items() if not declares_one(UserRules(method.input_type))
    }
    assert undeclared == NAME_NO_USER


def test_a_user_acts_only_as_themself_in_every_call_that_they_have(guarded):
    client, tried = guarded.client_of("ann", ["user"]), 0
    forbidden = dict.fromkeys(
        ["user_id", "sender_id", "company_id", "funder_id", "funder_company_id", "scope_id"], "bo"
    )
    for name in (name for name in METHODS if name.partition(".")[2] in ALLOWED["user"].split()):
        fields = METHODS[name].input_type.fields_by_name
        inner = fields["requests"].message_type.fields_by_name if "requests" in fields else fields
        money = {"campaign": "c", "source": {"kind": "prize"}} if "request_id" in inner else {}
        for field, value in (forbidden | money).items():
            if field in inner:
                request = (
                    {field: value} if inner is fields else {"requests": [{"user_id": "ann"}, {field: value}]}
                )
                assert failure(client, name, **request) is PermissionDenied, (name, field)
                tried += 1
    assert tried > 30


def test_a_user_plays_and_sees_only_what_is_theirs(guarded):
    fair, ann = Fair(guarded, draws=2), guarded.new()
    award = fair.only(code={}, cost=500)
    guarded.client.award.add_codes(award_id=award, codes=["A", "B"])
    own, other = guarded.client_of(ann, ["user"]), fair.win()
    fair.grant(ann)
    [result] = own.activity.draw(user_id=ann, activity_id=fair.id).results
    assert own.redpacket.grab(packet_id=send(guarded, 5, 1).id, user_id=ann).amount == 5
    guarded.wait_for_events()
    win = {"user_id": ann, "draw_id": result.draw_id}
    assert (own.award.get_win(**win).win.code, own.award.get_win(**win).win.cost) == ("B", 0)
    assert guarded.client_of("desk", ["support"]).award.get_win(**win).win.code == ""
    assert {
        each.cost for each in own.strategy.get_version(strategy_id=fair.id, version=2).version.awards
    } == {0}
    assert failure(own, "activity.GetDraw", draw_id=other["draw_id"]) is NotFound
    assert failure(own, "rebate.CheckIn", user_id=ann, behavior="payment") is PermissionDenied


def test_a_user_buys_an_item_and_sees_neither_its_cost_nor_one_that_is_closed(guarded):
    stall, ann = Stall(guarded, {"code": {}, "cost": 500}), guarded.user_with(70)
    guarded.client.award.add_codes(award_id=stall.id, codes=["A"])
    own = guarded.client_of(ann, ["user"])
    [listing] = own.activity.list_items(campaign=stall.id)
    assert (listing.affordable, listing.available, listing.award.cost) == (1, 1, 0)
    bought = own.activity.redeem(user_id=ann, item_id=stall.id)
    guarded.wait_for_events()
    assert own.award.get_win(user_id=ann, draw_id=bought.draw_ids[0]).win.code == "A"
    guarded.client.award.cancel_redemption(user_id=ann, order_id=bought.order_id, reason="asked")
    assert guarded.balance(ann) == 70
    stall.put(state=ITEM_STATE_CLOSED)
    assert not list(own.activity.list_items(campaign=stall.id)) and stall.listing()


def test_a_user_enters_a_lottery_unless_it_is_by_invitation_and_sees_only_their_own_id(guarded):
    lottery, ann = Tombola(guarded, invited_only=True), guarded.new()
    own, named = guarded.client_of(ann, ["user"]), {"lottery_id": lottery.id}
    assert failure(own, "activity.EnterLottery", request_id="1", user_id=ann, **named) is PermissionDenied
    lottery.put(invited_only=False)
    alias = own.activity.enter_lottery(user_id=ann, **named).entrant.alias
    [absent, _] = lottery.invite(2)
    lottery.draw()
    for listed in (own.activity.list_lottery_entrants(**named), own.activity.list_lottery_winners(**named)):
        assert sorted((each.user_id, each.alias == alias) for each in listed) == [("", False)] * 2 + [
            (ann, True)
        ]
    assert own.activity.get_lottery(**named).entry.winner.draw_id
    guarded.wait_for_events()
    lottery.replace(absent)  # with the activity service's own token
    assert [win.void.settled for win in guarded.client.award.list_wins(user_id=absent)] == [True]


def test_a_users_feed_is_masked_and_ends_with_their_token(guarded):
    win = (fair := Fair(guarded)).win()

    def watch(client):
        stream = client.query.watch_wins(activity_id=fair.id)
        return stream, next(stream).wins

    _, (stream, [shown]) = before_expiry(guarded, watch, role="user")
    assert "***" in shown.masked_user_id and not any(each in str(shown) for each in win.values())
    fair.win()
    with pytest.raises(Unauthenticated):
        next(stream)


def test_the_origin_is_the_tokens_subject_whatever_the_header_says(guarded):
    user = guarded.new()
    with Client(guarded.target, origin="windfall.award", token=token(key=OLD)) as client:
        client.credit.grant(user_id=user, amount=1)
        assert [entry.origin for entry in client.credit.list_entries(user_id=user)] == ["shop"]


async def test_the_actor_in_the_log_is_the_tokens_subject_whatever_the_header_says(guarded):
    headers = {"authorization": f"Bearer {token(role='admin')}", ACTOR_HEADER: "boss"}
    assert (await Authenticator(Keys(guarded.settings)).admit(headers, frozenset({"admin"}))).actor == "shop"


@pytest.mark.parametrize(
    "bad",
    [
        {"key": "x" * 32},
        {"key": None, "algorithm": "none"},
        {"key": NEW * 2, "algorithm": "HS512"},
        {"exp": 1},
        {"exp": None},
        {"aud": "other"},
        {"aud": None},
        {"role": "root"},
        {"role": ["user", "admin"]},
        {"role": ["user", "fulfilment"]},
        {"role": "internal"},
        {"sub": "windfall.rebate"},
        {"sub": " acme", "role": "user"},
        {"sub": 7},
    ],
    ids=str,
)
def test_a_bad_token_is_refused(guarded, bad):
    with Client(guarded.target, token=token(**bad)) as client:
        assert failure(client, "credit.GetBalance", user_id="a") is Unauthenticated


def test_a_token_that_was_accepted_still_expires(guarded):
    client, reply = before_expiry(guarded, lambda client: client.credit.get_balance(user_id="a"))
    assert reply.balance == 0
    assert failure(client, "credit.GetBalance", user_id="a") is Unauthenticated


@pytest.mark.parametrize(
    "generate",
    [
        lambda: rsa.generate_private_key(65537, 2048),
        lambda: ec.generate_private_key(ec.SECP256R1()),
        ed25519.Ed25519PrivateKey.generate,
    ],
    ids=["rsa", "ec", "ed25519"],
)
async def test_the_command_signs_with_a_private_key_that_its_public_half_checks(tmp_path, generate):
    key, private, public = generate(), tmp_path / "private.pem", tmp_path / "public.pem"
    private.write_bytes(key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption()))
    public.write_bytes(key.public_key().public_bytes(pem.Encoding.PEM, pem.PublicFormat.SubjectPublicKeyInfo))
    made = windfall(
        "token", "--subject", "ann", "--role", "user", env={"WINDFALL_JWT_PRIVATE_KEY": str(private)}
    )
    keys = Keys(Settings(jwt_public_keys=[str(public)]))
    assert (await keys.check(made.strip()))[:2] == ("ann", {"user"})
    with pytest.raises(Unauthenticated):
        await keys.check(token())


@pytest.mark.parametrize("mutual", [False, True])
def test_tls_keeps_out_plain_callers_and_mutual_tls_unknown_ones(tmp_path, mutual):
    ours, theirs = certificates.issue(tmp_path), certificates.issue(tmp_path, "other")
    tls = {
        "tls_ca": ours.ca,
        "tls_cert": ours.cert,
        "tls_key": ours.key,
        "tls_client_ca": ours.ca if mutual else None,
    }
    with Suite(Settings(data=tmp_path, **tls, **TEST_SETTINGS), names=["credit", "redpacket"]) as suite:
        ways = [
            None,
            Tls(theirs.ca),
            Tls(ours.ca),
            Tls(ours.ca, theirs.cert, theirs.key),
            Tls(ours.ca, ours.cert, ours.key),
        ]
        clients = [suite.client_of("tests", tls=each, attempts=1) for each in ways]
        admitted = [failure(each, "credit.GetBalance", user_id="a") is not Unavailable for each in clients]
        assert admitted == [False, False, not mutual, not mutual, True]
        suite.client = clients[-1]
        assert send(suite, 5, 1).total == 5  # redpacket reached credit too


def test_a_users_token_gives_their_own_screens_and_opens_a_rain_of_their_segment(guarded):
    fair = Fair(guarded)
    fair.only(credit={"min": 8}, image="coin.png")
    user = fair.win()["user_id"]
    terms = {"id": guarded.new("rain"), "funder_id": user, "total": 8, "count": 4, "segments": ["vip"]}
    rain = guarded.client.redpacket.put_rain(rain=terms | {"title": "Midnight"}).rain
    plain = guarded.client_of(user, ["user"])
    vip = guarded.client_of(user, token=Keys(guarded.settings).sign(user, ["user"], 600, segments=["vip"]))
    grabs = [each.redpacket.grab(packet_id=rain.id, user_id=user).outcome for each in (plain, vip)]
    assert grabs == [OUTCOME_NOT_ELIGIBLE, OUTCOME_WON]
    guarded.wait_for_events()
    [win] = plain.award.list_wins(user_id=user, prizes_only=True, include_display=True)
    [listed] = plain.query.list_user_packets(user_id=user, direction="DIRECTION_SENT", include_rains=True)
    titles = [each.title for each in plain.credit.list_history(user_id=user)]
    assert (win.image, listed.id, titles) == ("coin.png", rain.id, ["Midnight", "Midnight", win.title])
    for overreach in (
        lambda: plain.redpacket.grab(packet_id=rain.id, user_id=user, segments=["vip"]),
        lambda: list(plain.credit.list_history(user_id="another")),
        lambda: list(plain.query.list_user_packets(company_id=user)),
    ):
        with pytest.raises(PermissionDenied):
            overreach()
