"""Losing events, and repairing the loss."""

import asyncio
from contextlib import closing, contextmanager
from datetime import timedelta
from unittest.mock import patch

from tests.harness.activities import Fair
from tests.harness.lottery import Tombola
from tests.harness.packets import grab
from tests.harness.shop import Stall
from windfall.api.query.v1.query_pb2 import RecordKind
from windfall.api.rebate.v1.rebate_pb2 import Rebate
from windfall.api.redpacket.v1.redpacket_pb2 import Rain
from windfall.events import Consumer
from windfall.events.gaps import open_gaps
from windfall.runtime.repair import Repairer, repairer


@contextmanager
def intercepted(suite, lost_to=()):
    """Gives the envelopes that reach any consumer in the block, by id. These consumers lose theirs."""
    seen, deliver = {}, Consumer.deliver

    async def intercept(consumer, envelopes):
        if any(consumer in node.consumers.values() for node in suite.nodes):
            seen.update({envelope.id: envelope for envelope in envelopes})
            if consumer.name in lost_to:
                return
        await deliver(consumer, envelopes)

    suite.wait_for_events()
    with patch.object(Consumer, "deliver", intercept):
        yield seen
        suite.wait_for_events()


def repair(suite, wait_seconds=60, **options):
    """A test's relays seldom sweep their outboxes, so they are woken when the repair has written there."""
    resend = repairer.resend

    def resend_and_wake(*arguments):
        if sent := resend(*arguments):
            suite.wake_workers()
        return sent

    with (
        closing(Repairer(suite.settings, suite.services)) as tool,
        patch.object(repairer, "resend", resend_and_wake),
    ):
        return asyncio.run(tool.repair(wait_seconds, **options))


def outcomes(report):
    """As {"consumer Event state": count}."""
    return {
        f"{consumer} {kind.rpartition('.')[2]} {state}": count
        for (consumer, kind), counts in report.effects.items()
        for state, count in counts.items()
    }


def gaps(suite, service):
    return list(suite.auditor.stores[service].catalog.read_blocking(open_gaps))


class EveryEvent:
    """One user's play, and an operator's remedies for another's. They cause each event that is consumed."""

    def __init__(self, suite):
        self.suite, self.fair = suite, Fair(suite, price=1)
        self.fair.only_lamps()
        self.lamp = self.fair.win()
        self.user = self.lamp["user_id"]
        self.cheats_lamp = self.fair.win()
        self.cheat = self.cheats_lamp["user_id"]
        self.lottery = Tombola(suite)
        self.stall = Stall(suite)
        self.order, _ = self.stall.bought()
        self.buyer, expiry = self.order["user_id"], {"after": timedelta(days=30)}
        self.seven = self.fair.only(credit={"min": 7, "max": 7, "expiry": expiry})
        rewards = [{"credit": {"amount": 100}, "expiry": expiry}, {"sku": {"sku_id": self.fair.sku}}]
        suite.client.rebate.put_rebate(rebate=Rebate(id=self.fair.id, behavior=self.fair.id, rewards=rewards))
        self.visit = suite.new("visit")
        suite.client.award.put_award(award={"id": self.visit, "physical": {}})
        lamp = {"award_id": self.visit}
        suite.client.rebate.put_rebate(rebate=Rebate(id=self.visit, behavior=self.visit, rewards=[lamp]))

    def play(self):
        """Earns the user 7 + 100 + 20 + 5 + 3 points, and leaves them one draw."""
        suite, client, fair, user = self.suite, self.suite.client, self.fair, self.user
        client.credit.grant(user_id=user, amount=1)
        fair.exchange(user), fair.draw(user)
        with suite.faults.failing("Grant"), suite.faults.failing("GrantDraws"):  # so only events deliver them
            client.rebate.check_in(user_id=user, behavior=fair.id)
        client.award.compensate_win(**self.lamp, amount=20)
        sender = suite.user_with(3)
        for days in (10, 20, 30):  # so no two of its three shares have the same times
            client.credit.grant(
                user_id=sender, amount=4, expire_time=suite.clock.now() + timedelta(days=days)
            )
        self.packet = client.redpacket.send(sender_id=sender, total=15, count=3, split="SPLIT_EQUAL").packet
        grab(suite, self.packet), grab(suite, self.packet, user)
        client.redpacket.close_packet(packet_id=self.packet.id)
        company = suite.new("company")
        client.credit.grant(company_id=company, amount=3)
        rain = Rain(id=suite.new("rain"), funder_company_id=company, total=3, count=1)
        grab(suite, client.redpacket.put_rain(rain=rain).rain, user)
        client.rebate.report_behavior(user_id=suite.new(), behavior=self.visit)
        self._remedy()
        client.award.cancel_redemption(**self.order, reason="the wrong colour")
        self.stall.redeem(self.buyer)
        self.lottery.enter(suite.new())
        self.lottery.draw()

    def _remedy(self):
        """The cheat loses a compensation of 40, gets back the point that they spent, and is given 7."""
        client, cheat = self.suite.client, self.cheat
        client.award.compensate_win(**self.cheats_lamp, amount=40)
        client.award.void_win(**self.cheats_lamp, reason="a bot")
        client.credit.grant(user_id=cheat, amount=1)
        order_id = self.fair.exchange(cheat).order_id
        client.activity.refund_exchange(user_id=cheat, order_id=order_id, reason="a bot")
        client.award.grant_award(user_id=cheat, award_id=self.seven, reason="not a bot after all")

    def remedies(self):
        """The cheat's points, and the kinds of their records."""
        found = self.suite.client.query.search_records(user_id=self.cheat)
        kinds = sorted(RecordKind.Name(each.kind).removeprefix("RECORD_KIND_").lower() for each in found)
        return self.suite.balance(self.cheat), kinds

    def purchases(self):
        """How many wins the buyer has, and how many records."""
        client, buyer = self.suite.client, {"user_id": self.buyer}
        return len(list(client.award.list_wins(**buyer))), len(list(client.query.search_records(**buyer)))

    def holdings(self):
        """The user's points, draws left and records, and the points that went back to the packet's sender."""
        suite, user = self.suite, self.user
        records = len(list(suite.client.query.search_records(user_id=user)))
        return (
            suite.balance(user),
            self.fair.quota(user).total_left,
            records,
            suite.balance(self.packet.sender_id),
        )
