"""What the clients were told, and whether the books say the same. It shares no logic with the services."""

from collections import Counter, defaultdict

from windfall.activity.tables import quotas, sku_orders
from windfall.award.tables import wins
from windfall.credit.tables import accounts
from windfall.redpacket.tables import grabs, packets

PLAYER = "player-"  # probes give up and leave no history, so only these users are compared


class History:
    def __init__(self):
        self.answered = self.succeeded = 0
        self.calls, self.successes, self.retries = Counter(), Counter(), Counter()
        self.balances, self.draws_left = Counter(), Counter()
        self.packets = {}  # by id: funder, total and shares
        self.grabs = defaultdict(dict)  # by packet and user
        self.draws = {}  # by id: user, award and amount
        self.limits = {}
        self.from_budget = 0
        self.contradictions, self.internal_errors = [], []

    def retry(self, rpc, error):
        self.retries[error.reason] += 1
        if error.reason == "INTERNAL":
            self.internal_errors.append(f"{rpc} failed as INTERNAL: {error}")

    def won(self):
        """How many grabs, and how many draws."""
        return sum(map(len, list(self.grabs.values()))), len(self.draws)


def rows(auditor, service, table):
    for shard in auditor.stores[service].shards:
        with shard.snapshot() as view:
            yield from view.scan(table)


def compare(history, auditor):
    found = {"lost": [], "doubled": [], "changed": list(history.contradictions), "oversold": []}

    def same_records(told, stored):
        found["lost"] += told.keys() - stored.keys()
        found["doubled"] += stored.keys() - told.keys()
        found["changed"] += [key for key in told.keys() & stored.keys() if told[key] != stored[key]]

    def same_amounts(told, stored):
        for key in told.keys() | stored.keys():
            if told[key] != stored[key]:
                found["lost" if told[key] > stored[key] else "doubled"].append((key, told[key], stored[key]))

    shown_as = {packet.id: packet.rain_id or packet.id for packet in rows(auditor, "redpacket", packets)}
    stored_grabs = [g for g in rows(auditor, "redpacket", grabs) if g.user_id.startswith(PLAYER)]
    told_grabs = {
        (packet, user): amount for packet, own in history.grabs.items() for user, amount in own.items()
    }
    same_records(told_grabs, {(shown_as[g.packet_id], g.user_id): g.amount for g in stored_grabs})
    found["doubled"] += ["a second grab"] * (
        len(stored_grabs) - len({(shown_as[g.packet_id], g.user_id) for g in stored_grabs})
    )

    stored_wins = [win for win in rows(auditor, "award", wins) if win.user_id.startswith(PLAYER)]
    same_records(
        history.draws,
        {w.draw_id: (w.user_id, w.award_id, w.amount * (w.kind == "credit")) for w in stored_wins},
    )
    found["doubled"] += [
        code for code, times in Counter(w.code for w in stored_wins if w.code).items() if times > 1
    ]

    balances = history.balances.copy()
    for packet_id, (funder, total, shares) in history.packets.items():  # all have been closed
        won = history.grabs[packet_id]
        balances[funder] += total - sum(won.values())
        if len(won) > shares or sum(won.values()) > total:
            found["oversold"].append(packet_id)
    same_amounts(
        balances,
        Counter(
            {a.user_id: a.balance for a in rows(auditor, "credit", accounts) if a.user_id.startswith(PLAYER)}
        ),
    )
    left = {
        q.user_id: q.granted - q.lasting_used
        for q in rows(auditor, "activity", quotas)
        if q.user_id.startswith(PLAYER)
    }
    same_amounts(history.draws_left, Counter(left))

    taken = Counter(win.award_id for win in stored_wins) + Counter({"budget": history.from_budget})
    taken += Counter(
        order.sku_id for order in rows(auditor, "activity", sku_orders) if order.state == "completed"
    )
    found["oversold"] += [
        (name, taken[name], limit) for name, limit in history.limits.items() if taken[name] > limit
    ]
    return found
