"""The audit's facts about lotteries: their tickets, their refunds and their winners."""

from collections.abc import Iterator

from windfall.activity.domain.lottery import Entrant, LotteryRun, Winner
from windfall.activity.domain.sku_orders import SkuOrder
from windfall.activity.tables import entrants, lottery_runs, lottery_winners
from windfall.audit import Check, Fact, row_name
from windfall.audit.shared import WINS
from windfall.raffle.domain.lottery import places_by_tier, replacement_place
from windfall.store import View

TICKETS = Check("tickets", "a user's tickets in a lottery are their entries and what was imported")
LOTTERIES = Check(
    "lotteries",
    "a closed lottery's tickets never change, a cancelled one's are refunded, and each place has one entrant",
    spans_databases=True,
)
_ANY_NUMBER = 2**48


def lottery_facts(view: View) -> Iterator[Fact]:
    runs = {run.lottery_id: run for run in view.scan(lottery_runs)}  # the routine audit reads them all too
    for run in runs.values():
        yield from _run_facts(run, row_name(lottery_runs, run))
    awards = {(id, tier.id): tier.award_id for id, run in runs.items() for tier in run.committed_tiers}
    for winner in view.scan(lottery_winners):
        award_id = awards.get((winner.lottery_id, winner.tier_id), "")
        yield from _winner_facts(winner, award_id, row_name(lottery_winners, winner))
    for entrant in view.scan(entrants):
        yield from _entrant_facts(entrant, row_name(entrants, entrant))


def entry_facts(order: SkuOrder, row: str) -> Iterator[Fact]:
    is_in = order.state == "completed"
    yield TICKETS.finds((*order.entrant_key, "entered"), row, order.quantity * is_in)
    yield TICKETS.finds((*order.entrant_key, "unpaid"), row, order.quantity * (order.state == "recorded"))
    if order.price:
        lottery_id = order.sku_id.strip()
        yield LOTTERIES.finds((lottery_id, "paid for"), row, int(is_in and not order.revoked))
        yield LOTTERIES.finds((lottery_id, "refunded"), row, int(bool(order.revoked)))


def _run_facts(run: LotteryRun, row: str) -> Iterator[Fact]:
    id, is_cancelled = run.lottery_id, run.state == "cancelled"
    if run.entrants_digest:
        yield LOTTERIES.expects((id, "tickets"), row, run.ticket_count)
    else:
        yield LOTTERIES.allows((id, "tickets"), row, _ANY_NUMBER)
    yield LOTTERIES.allows((id, "paid for"), row, 0 if is_cancelled and run.tried_at is None else _ANY_NUMBER)
    yield LOTTERIES.allows((id, "refunded"), row, _ANY_NUMBER * is_cancelled)
    tiers, drawn = run.committed_tiers, run.drawn_tier_ids
    given = [places for tier_id, places in places_by_tier(tiers).items() if tier_id in drawn]
    given.append(range(replacement_place(tiers, 1), replacement_place(tiers, run.replacements + 1)))
    winners = sum(len(range(each.start, min(each.stop, run.entrant_count))) for each in given)
    yield LOTTERIES.expects((id, "winners"), row, winners)


def _winner_facts(winner: Winner, award_id: str, row: str) -> Iterator[Fact]:
    yield LOTTERIES.finds((winner.lottery_id, "winners"), row)
    yield LOTTERIES.finds((winner.lottery_id, winner.user_id, winner.alias), row)
    yield WINS.expects_eventually(
        (winner.user_id, winner.draw_id, award_id, winner.amount), row, winner.created_at
    )


def _entrant_facts(entrant: Entrant, row: str) -> Iterator[Fact]:
    key = entrant.lottery_id, entrant.user_id
    yield LOTTERIES.finds((entrant.lottery_id, "tickets"), row, entrant.tickets)
    if entrant.tickets:
        yield LOTTERIES.allows((*key, entrant.alias), row)  # so nobody wins twice, or without a ticket
    for counter, tickets in (("entered", entrant.entered), ("unpaid", entrant.unpaid)):
        if tickets:
            yield TICKETS.expects((*key, counter), row, tickets)
