"""Repairing the loss of each event that a service consumes."""

from tests.harness.losses import EveryEvent, intercepted, outcomes, repair
from windfall import registry
from windfall.api.activity.v1.events_pb2 import SkuIssued
from windfall.api.award.v1.events_pb2 import CreditAwarded
from windfall.api.rebate.v1.events_pb2 import CreditRewarded
from windfall.api.redpacket.v1.events_pb2 import PacketClosed, PacketGrabbed

LOST = {
    "activity SkuRewarded": 1,
    "award AwardRewarded": 1,
    "award DrawFinished": 1,
    "award ItemRedeemed": 1,
    "award LotteryWon": 1,
    # A compensation's and a grant's. The prize's doesn't exist until its draw is repaired, and the void has
    # paid the other compensation in order to take it back.
    "credit CreditAwarded": 2,
    "credit CreditRewarded": 1,
    "credit PacketClosed": 1,
    "credit PacketGrabbed": 3,
    "query AwardGranted": 1,
    "query AwardRewarded": 1,
    "query DrawFinished": 1,
    "query OrderRefunded": 2,  # of draws, and of an item
    "query ItemRedeemed": 1,
    "query LotteryEntered": 1,
    "query LotteryWon": 1,
    "query PacketGrabbed": 3,
    "query PacketOpened": 1,
    "query SkuIssued": 2,
    "query WinChanged": 4,  # two compensations, the void of one, and that of an item
}
REMEDIES = 8, ["compensation", "draw", "exchange", "grant", "refund", "void"]


def comparable(envelope):
    data = envelope.data
    if envelope.type == SkuIssued.DESCRIPTOR.full_name:  # no record says when its draws were added
        data = SkuIssued.FromString(data)
        data.ClearField("issue_time")
    return envelope.source, envelope.type, envelope.key, data


def expiring(envelopes):
    """The name of each event that says when its credit expires."""
    kinds = {
        each.DESCRIPTOR.full_name: each
        for each in (CreditAwarded, CreditRewarded, PacketClosed, PacketGrabbed)
    }
    events = [kinds[each.type].FromString(each.data) for each in envelopes if each.type in kinds]
    return sorted(
        type(event).__name__
        for event in events
        if {field.name for field, _ in event.ListFields()} & {"expiring", "expire_time"}
    )


def test_every_kind_of_lost_event_is_sent_again_as_it_was_and_only_once(suite):
    assert set(LOST) == {
        f"{service.name} {each.event.__name__}"
        for service in suite.services
        for each in service.subscriptions
    }
    story = EveryEvent(suite)
    with intercepted(suite, lost_to=registry.CONSUMERS) as lost:
        story.play()
    assert {each.check.name for each in suite.breaches()} == {"ledger", "wins"}

    with intercepted(suite) as sent:
        assert outcomes(repair(suite, dry_run=True)) == {f"{key} missing": n for key, n in LOST.items()}
    assert (sent, story.holdings()) == ({}, (0, 0, 1, 0))
    assert (story.remedies(), story.purchases()) == ((1, ["draw"]), (1, 1))

    with intercepted(suite) as sent:
        report = repair(suite)
    assert outcomes(report) == {f"{key} repaired": count for key, count in LOST.items()}
    assert (story.holdings(), story.remedies()) == ((135, 1, 6, 5), REMEDIES)
    assert story.purchases() == (2, 4)
    totals = suite.client.query.get_totals(activity_id=story.fair.id).totals
    assert (totals.draws, totals.exchanges, int(totals.credit_paid[0].amount)) == (3, 2, 67)
    copies = sent.keys() & lost.keys()
    assert len(copies) == report.resent == 23
    assert [comparable(sent[id]) for id in copies] == [comparable(lost[id]) for id in copies]
    assert expiring(sent[id] for id in copies) == [
        "CreditAwarded",
        "CreditRewarded",
        "PacketClosed",
        "PacketGrabbed",
        "PacketGrabbed",
    ]

    with intercepted(suite) as sent:
        assert (outcomes(repair(suite)), sent) == ({}, {})
    for envelope in lost.values():  # the originals turn up after all
        for consumer in suite.nodes[0].consumers.values():
            suite.run(consumer.deliver([envelope]))
    suite.wait_for_events()
    assert (story.holdings(), story.remedies()) == ((135, 1, 6, 5), REMEDIES)
    assert story.purchases() == (2, 4)
