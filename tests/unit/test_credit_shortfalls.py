"""The ledger's use cases on one SQLite file, against a model in which returned credit had never left."""

from contextlib import closing
from random import Random

import pytest
import sqlalchemy as sa

from tests.conftest import TEST_SETTINGS
from windfall.audit.totals import FactTotals
from windfall.credit.audit import audit
from windfall.credit.domain.ledger import Purpose
from windfall.credit.domain.shortfalls import ShortfallSpec
from windfall.credit.ledger import posting, refunding
from windfall.credit.ledger.reclaiming import ReclaimCommand, reclaim_credit
from windfall.credit.tables import accounts, schema, shortfalls
from windfall.settings import Settings
from windfall.store import IdempotencyKey, Store, Tx, engines, migrating


class Ledger:
    """One user's account."""

    def __init__(self, connection, topology):
        self.connection, self.topology, self.random, self.now = connection, topology, Random(0), 0

    def begin(self):
        self.now += 1
        return Tx(self.connection, self.topology, catalog=False, now=self.now, random=self.random)

    def run(self, use_case, *commands):
        tx = self.begin()
        outcomes = use_case(tx, list(commands))
        tx.flush()
        assert not any(isinstance(each, Exception) for each in outcomes)

    def account(self):
        return self.begin().one(accounts, ("ada", "points"))

    def unpaid(self):
        return {row.source_id: row.unpaid for row in self.begin().select(shortfalls) if row.unpaid}

    def breaches(self):
        with closing(FactTotals()) as totals:
            totals.add("credit", audit(self.begin()))
            return [each for each in totals.mismatches() if not each.check.spans_databases]


@pytest.fixture(scope="module")
def shard(tmp_path_factory):
    settings = Settings(
        data=tmp_path_factory.mktemp("ledger"), **TEST_SETTINGS | {"databases": 1, "tables": 1}
    )
    with closing(Store(settings, schema)) as store:
        migrating.migrate(store)
        yield store.shards[0]


@pytest.fixture
def ledger(shard):
    engine = engines.writer(shard.url)
    with engine.connect() as connection:  # rolled back
        yield Ledger(connection, shard.topology)
    engine.dispose()


def transfer(id, amount, source_id=None):
    return posting.TransferCommand.of(
        "tests", id, "ada", "points", amount, Purpose("test", source_id or id, "")
    )


def part_return(id, amount, spend_id):
    return transfer(id, amount, spend_id)._replace(spend_request_id=spend_id)


def refund(spend_id):
    return refunding.RefundCommand(IdempotencyKey("tests", spend_id, 0), "ada", spend_id, "")


def model(history, from_earnings):
    """The balance, and each unpaid shortfall, after a history that has no returns in it."""
    balance, unpaid = 0, {}
    for id, (action, amount) in history.items():
        if action == "reverse":
            unpaid[id] = amount
        else:
            balance += amount if action == "earn" else -amount
        for owed in unpaid if from_earnings else unpaid.keys() & {id}:
            taken = min(balance, unpaid[owed])
            balance, unpaid[owed] = balance - taken, unpaid[owed] - taken
    return balance, {id: amount for id, amount in unpaid.items() if amount}


@pytest.mark.parametrize("from_earnings", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_credit_that_comes_back_leaves_the_account_as_if_it_had_never_left(ledger, seed, from_earnings):
    random, history, whole = Random(seed), {"start": ("earn", 50)}, set()
    ledger.run(posting.grant_credit, transfer("start", 50))
    for id in map(str, range(80)):
        action, amount = random.choice(["earn", "spend", "spend", "reverse", "return"]), random.randint(1, 40)
        away = [spend for spend, (kind, left) in history.items() if kind == "spend" and left]
        if action == "return" and away:
            spend = random.choice(away)
            left = history[spend][1]
            if spend in whole:
                ledger.run(refunding.refund_credit, refund(spend), refund(spend))
                history[spend] = "spend", 0
            else:  # in two parts and a repeat, as one batch
                parts = {f"{id}-a": 1, f"{id}-b": random.randrange(left)}
                batch = [part_return(name, part, spend) for name, part in parts.items() if part]
                ledger.run(posting.grant_credit, *batch, batch[0])
                history[spend] = "spend", left - sum(parts.values())
        elif action == "reverse":
            command = ReclaimCommand(transfer(id, amount), ShortfallSpec(ledger.now, from_earnings))
            ledger.run(reclaim_credit, command, command)
            history[id] = action, amount
        elif action == "spend" and (amount := min(amount, ledger.account().balance)):
            ledger.run(posting.spend_credit, transfer(id, amount))
            history[id] = action, amount
            whole |= {id} if random.random() < 0.5 else set()
        elif action == "earn":
            ledger.run(posting.grant_credit, transfer(id, amount))
            history[id] = action, amount
        assert (ledger.account().balance, ledger.unpaid()) == model(history, from_earnings)

    assert ledger.account().lifetime_total == sum(n for action, n in history.values() if action == "earn")
    assert ledger.breaches() == []


def test_only_an_account_with_a_shortfall_costs_more_statements(ledger):
    def statements(use_case, command):
        sent.clear()
        ledger.run(use_case, command)
        return len(sent)

    sent = []
    ledger.run(posting.grant_credit, transfer("opening", 10))
    sa.event.listen(ledger.connection, "before_cursor_execute", lambda *call: sent.append(call))
    plain = statements(posting.grant_credit, transfer("first", 10))
    ledger.run(posting.spend_credit, transfer("spend", 20))
    assert statements(posting.grant_credit, part_return("early", 4, "spend")) == plain == 4
    ledger.run(reclaim_credit, ReclaimCommand(transfer("order", 10), ShortfallSpec(0, False)))
    assert statements(posting.grant_credit, part_return("late", 6, "spend")) > plain
    assert statements(posting.grant_credit, transfer("after", 10)) == plain
