"""Measures closing and drawing a lottery of a million entrants, and checks its proof."""

from collections import defaultdict
from functools import partial

from bench.rounds import Figures, summarize, with_target
from bench.sizes import MILLION, time_seconds
from bench.testbed import Testbed
from localstack import Stack
from windfall.activity.domain.lottery import Entrant
from windfall.activity.tables import entrants, lottery_runs
from windfall.api.activity.v1.lottery_pb2 import Lottery, Tier
from windfall.api.award.v1.award_pb2 import Award, CreditTerms
from windfall.cli.verify.lottery import LotteryProof, Noted, repeat_draw
from windfall.raffle.domain.lottery import entrant_line
from windfall.store import Database, Tx
from windfall.values import MAX_BATCH

ROWS_PER_COMMIT = 10_000
TIERS = {"first": 1, "second": 99, "third": 900}
MAX_TICKETS = 5


def lottery(stack: Stack, users: int = MILLION) -> Figures:
    with Testbed(stack, "lottery") as testbed:
        api = testbed.client.activity
        testbed.client.award.put_award(award=Award(id="prize", credit=CreditTerms(min=1, max=100)))
        tiers = [Tier(id=id, award_id="prize", winners=count) for id, count in TIERS.items()]
        api.put_lottery(lottery=Lottery(id="big", tiers=tiers, max_tickets=MAX_TICKETS))
        lines = _add_entrants(testbed, "big", users)
        closing = time_seconds(partial(api.close_lottery, lottery_id="big"))
        drawing = time_seconds(partial(api.draw_lottery, lottery_id="big"))
        peak, status = max(testbed.memory_mb().values()), api.get_lottery(lottery_id="big").status
        winners = list(api.list_lottery_winners(lottery_id="big", page_size=MAX_BATCH))
        verdict = repeat_draw(LotteryProof(status, winners, lines), Noted())
        assert verdict.verified == min(users, sum(TIERS.values())), verdict.faults[:5]
        testbed.wait_for_events()
        assert testbed.client.credit.get_balance(user_id=winners[0].user_id).balance == winners[0].amount
    return {
        f"seconds to close and draw {users:,} entrants": with_target(
            summarize([closing + drawing]), at_most=60
        ),
        "seconds of those to draw": summarize([drawing]),
        "peak MB": with_target(summarize([peak]), at_most=500),
    }


def _add_entrants(testbed: Testbed, lottery_id: str, users: int) -> list[str]:
    """Writes the rows that ImportEntrants would, in larger transactions. Returns the list for the proof."""

    def add_rows(tx: Tx, rows: list[Entrant]) -> list[Entrant]:
        return [tx.add(entrants, row) for row in rows]

    store, lines = testbed.stores["activity"], []
    run = store.catalog.read_blocking(lambda view: view.one(lottery_runs, (lottery_id,)))
    by_database: dict[Database, list[Entrant]] = defaultdict(list)
    for number in range(users):
        user_id = f"user-{number:07}"
        entrant = Entrant(lottery_id, user_id, run.alias_of(user_id), imported=1 + number % MAX_TICKETS)
        by_database[store.of(user_id)].append(entrant)
        lines.append(entrant_line(entrant.alias, entrant.tickets))
    for database, rows in by_database.items():
        for start in range(0, len(rows), ROWS_PER_COMMIT):
            database.write_blocking(add_rows, rows[start : start + ROWS_PER_COMMIT])
    return lines
