"""The ledger's use cases against a reference that keeps every point by itself, under a moving clock.

Each step is a batch, so the lots that one command adds or empties must be right for the next.
"""

from contextlib import closing
from itertools import count
from random import Random
from typing import NamedTuple

import pytest

from windfall.audit.totals import FactTotals
from windfall.credit.audit import audit
from windfall.credit.domain.ledger import Purpose
from windfall.credit.domain.lots import UnitRules
from windfall.credit.domain.shortfalls import ShortfallSpec
from windfall.credit.ledger import lot_reader
from windfall.credit.ledger.balances import _read_with_lots
from windfall.credit.ledger.expiring import _expire_or_remind
from windfall.credit.ledger.posting import TransferCommand, grant_credit, spend_credit
from windfall.credit.ledger.reclaiming import ReclaimCommand, reclaim_credit
from windfall.credit.ledger.refunding import RefundCommand, refund_credit
from windfall.credit.tables import accounts, entries, lots, schema
from windfall.settings import Settings
from windfall.store import IdempotencyKey, Store, migrating
from windfall.values import MAX_INT64

NEVER, ORIGIN = MAX_INT64, "windfall.rebate"


class Point(NamedTuple):
    expires: int
    first_expiry: int
    campaign: str


class Reference:
    def __init__(self, grace):
        self.now, self.grace = 1, grace
        self.held, self.expired, self.waived = [], [], 0
        self.grants, self.spends = {}, {}
        self.shortfalls = []  # each is the points owed, and the spends that came before it

    def settle(self):
        self.expired += [each[1:] for each in self.held if each.expires <= self.now]
        self.held = sorted(each for each in self.held if each.expires > self.now)

    def grant(self, id, amount, expires, campaign):
        self.grants[id] = [Point(expires, expires, campaign if expires != NEVER else "")] * amount
        self.held += self.grants[id]

    def spend(self, id, amount):
        if amount <= len(self.held):
            self.spends[id], self.held = self.held[:amount], self.held[amount:]
        return id in self.spends

    def refund(self, id, amount):
        if amount > len(self.spends[id]):
            return False
        self.spends[id], back = self.spends[id][:-amount], self.spends[id][-amount:]
        if self.grace:
            back = sorted(
                p._replace(expires=self.now + self.grace) if p.first_expiry == p.expires <= self.now else p
                for p in back
            )
        for shortfall in self.shortfalls:
            paid = min(shortfall[0], len(back)) if id in shortfall[1] else 0
            shortfall[0], back = shortfall[0] - paid, back[paid:]
        self.held += back
        return True

    def reverse(self, id):
        due, own, taken = len(self.grants[id]), self.grants.pop(id)[0], 0
        while due and own[1:] in self.expired:
            self.expired.remove(own[1:])
            due, self.waived = due - 1, self.waived + 1
        while due > taken and self.held:
            self.held.remove(next((each for each in self.held if each[1:] == own[1:]), self.held[0]))
            taken += 1
        self.shortfalls.append([due - taken, set(self.spends)])
        return taken


class Run:
    """Makes each command, applies it to the reference, and says what the ledger must answer."""

    def __init__(self, user, random):
        self.user, self.random, self.ids = user, random, map(str, count())
        self.model = Reference(grace=random.choice([0, 3]))
        self.rules = {"points": UnitRules(grace=self.model.grace, remind_before=2)}

    def transfer(self, id, amount, kind, campaign="", expires=None):
        purpose = Purpose(kind, id, campaign)
        return TransferCommand.of(ORIGIN, id, self.user, "points", amount, purpose, expires)._replace(
            rules=self.rules
        )

    def grant(self):
        id, amount, campaign = next(self.ids), self.random.randint(1, 9), self.random.choice("ab")
        expires = self.random.choice([None, *range(self.model.now - 1 or 1, self.model.now + 9)])
        self.model.grant(id, amount, expires or NEVER, campaign)
        return self.transfer(id, amount, "rebate", campaign, expires), True

    def spend(self):
        id, amount = next(self.ids), self.random.randint(1, 14)
        return self.transfer(id, amount, "exchange"), self.model.spend(id, amount)

    def refund(self):
        id, amount = self.random.choice(list(self.model.spends)), self.random.randint(1, 7)
        command = RefundCommand(
            IdempotencyKey(ORIGIN, next(self.ids), 0), self.user, id, "", amount, self.rules
        )
        return command, self.model.refund(id, amount)

    def reverse(self):
        id = self.random.choice(list(self.model.grants))
        transfer = self.transfer(undoing := next(self.ids), len(self.model.grants[id]), "reversal")
        return ReclaimCommand(transfer, ShortfallSpec(int(undoing), False), id), self.model.reverse(id)


@pytest.mark.parametrize("seed", range(6))
def test_the_ledger_agrees_with_the_reference(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(lot_reader, "FEW_LOTS", 32 if seed % 2 else 1)  # with 1, lots are read in pages
    monkeypatch.setattr(lot_reader, "FIRST_READ", 1)
    random = Random(seed)
    run = Run("ann", random)
    model = run.model
    steps = {
        run.grant: grant_credit,
        run.spend: spend_credit,
        run.refund: refund_credit,
        run.reverse: reclaim_credit,
    }
    settings = Settings(data=tmp_path, databases=1, tables=1)
    with closing(Store(settings, schema, lambda: model.now, Random(seed))) as store:
        migrating.migrate(store)
        [shard] = store.shards
        for step in [run.grant, *random.choices(list(steps), [4, 4, 3, 1], k=120)]:
            batch = []
            for _ in range(random.randint(1, 4)):
                if (step != run.refund or model.spends) and (step != run.reverse or model.grants):
                    batch.append(step())
                    model.settle()
            outcomes = (
                shard._committer.run(steps[step], [command for command, _ in batch], []) if batch else []
            )
            answers = [
                each.amount if step == run.reverse else not isinstance(each, Exception) for each in outcomes
            ]
            assert answers == [expected for _, expected in batch]
            model.now += random.choice([0, 0, 1, 3])
            model.settle()
            with shard.snapshot() as view:
                due = view.select(lots, lots.c.due_at <= model.now)
                shown = _read_with_lots(view.one(accounts, ("ann", "points")), model.now, view)
            soonest = [each.expires for each in model.held if each.expires == model.held[0].expires != NEVER]
            assert (shown.balance, shown.shortfall) == (
                len(model.held),
                sum(owed for owed, _ in model.shortfalls),
            )
            assert [shown.next_expiry.expire_time.ToMicroseconds()] * shown.next_expiry.amount == soonest
            if due and random.random() < 0.3:
                shard.write_blocking(_expire_or_remind, due)

        shard.write_blocking(
            spend_credit, [run.transfer("last", 0, "exchange")]
        )  # which posts what is overdue
        with shard.snapshot() as view, closing(FactTotals()) as totals:
            expired = -sum(entry.amount for entry in view.select(entries, entries.c.operation == "expire"))
            totals.add(shard.name, audit(view))
            assert [each for each in totals.mismatches() if not each.check.spans_databases] == []
        assert expired == len(model.expired) + model.waived > 0
