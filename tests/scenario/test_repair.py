"""Repairing the loss of each event that a service consumes."""

from tests.harness.losses import EveryEvent, intercepted, outcomes, repair
from windfall import registry
from windfall.api.activity.v1.events_pb2 import SkuIssued

LOST = {
    "activity SkuRewarded": 1,
    "award DrawFinished": 1,
    # A compensation's and a grant's. The prize's doesn't exist until its draw is repaired, and the void has
    # paid the other compensation in order to take it back.
    "credit CreditAwarded": 2,
    "credit CreditRewarded": 1,
    "credit PacketClosed": 1,
    "credit PacketGrabbed": 2,
    "query AwardGranted": 1,
    "query DrawFinished": 1,
    "query ExchangeRefunded": 1,
    "query PacketGrabbed": 2,
    "query PacketOpened": 1,
    "query SkuIssued": 2,
    "query WinChanged": 3,  # two compensations, and the void of one
}
REMEDIES = 8, ["compensation", "draw", "exchange", "grant", "refund", "void"]


def comparable(envelope):
    data = envelope.data
    if envelope.type == SkuIssued.DESCRIPTOR.full_name:  # no record says when its draws were added
        data = SkuIssued.FromString(data)
        data.ClearField("issue_time")
    return envelope.source, envelope.type, envelope.key, data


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
    assert story.remedies() == (1, ["draw"])

    with intercepted(suite) as sent:
        report = repair(suite)
    assert outcomes(report) == {f"{key} repaired": count for key, count in LOST.items()}
    assert (story.holdings(), story.remedies()) == ((135, 1, 6, 5), REMEDIES)
    totals = suite.client.query.get_totals(activity_id=story.fair.id).totals
    assert (totals.draws, totals.exchanges, int(totals.credit_paid[0].amount)) == (3, 2, 67)
    copies = sent.keys() & lost.keys()
    assert len(copies) == report.resent == 16
    assert [comparable(sent[id]) for id in copies] == [comparable(lost[id]) for id in copies]

    with intercepted(suite) as sent:
        assert (outcomes(repair(suite)), sent) == ({}, {})
    for envelope in lost.values():  # the originals turn up after all
        for consumer in suite.nodes[0].consumers.values():
            suite.run(consumer.deliver([envelope]))
    suite.wait_for_events()
    assert (story.holdings(), story.remedies()) == ((135, 1, 6, 5), REMEDIES)
