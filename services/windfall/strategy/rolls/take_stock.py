"""Deciding draws under the lock on their stock and budget, and storing the outcomes in the same commit."""

from functools import partial
from typing import NamedTuple

from windfall.allowances import LocalAllowance
from windfall.errors import Outcome, RequestIdReused
from windfall.raffle.domain.draws import Decision
from windfall.raffle.domain.sequences import DrawSequence, SequenceResult, decide_with_stock
from windfall.raffle.published import PublishedVersion
from windfall.store import Key, Tx
from windfall.strategy.tables import OutcomeRow, allowances, outcomes, stock

DrawInputs = tuple[str, int, str, str, int, int]
"""The fields that follow `draw_id` in an OutcomeRow. A retry with that draw id must repeat them."""


class TakeStockCommand(NamedTuple):
    published: PublishedVersion
    sequence: DrawSequence
    campaign: str  # whose budget pays, if any

    def inputs_by_draw_id(self) -> dict[str, DrawInputs]:
        version_key = self.published.strategy_id, self.published.number
        activity_id, user_id, number, earlier_draws_today, *_ = self.sequence.first_draw
        return {
            draw_id: (*version_key, activity_id, user_id, number + offset, earlier_draws_today + offset)
            for offset, draw_id in enumerate(self.sequence.draw_ids)
        }


def take_stock(tx: Tx, commands: list[TakeStockCommand]) -> list[Outcome[SequenceResult]]:
    # Two attempts at one draw need the same locks, so the second reads what the first stored.
    versions = {each.published for each in commands}
    own_keys = {key for published in versions for key in published.stock_keys}
    tx.lock(stock, own_keys)
    tx.lock(stock, {tx.one(stock, key).counting_key for key in own_keys} - own_keys)
    budgets = {
        (campaign, payout.unit)
        for published, campaign in {(each.published, each.campaign) for each in commands if each.campaign}
        for payout in published.version.payouts.values()
    }
    allowance = LocalAllowance(tx, allowances, budgets)
    tx.load(outcomes, ((draw_id,) for each in commands for draw_id in each.sequence.draw_ids))
    return tx.each(commands, partial(_decide_and_store, allowance))


def _decide_and_store(allowance: LocalAllowance, tx: Tx, command: TakeStockCommand) -> SequenceResult:
    published, sequence, campaign = command
    inputs = command.inputs_by_draw_id()

    def stock_key(award_id: str) -> Key:
        return tx.one(stock, (published.strategy_id, award_id)).counting_key

    def stock_left(award_id: str) -> int | None:
        return tx.one(stock, stock_key(award_id)).available(tx.now)

    def can_pay(unit: str, amount: int) -> bool:
        return not allowance.has_limit((campaign, unit)) or allowance.affords((campaign, unit), amount)

    stored = {
        draw_id: _previous_decision(row, inputs[draw_id])
        for draw_id in inputs
        if (row := tx.get(outcomes, (draw_id,)))
    }
    result = decide_with_stock(sequence._replace(stock_of=stock_key), stored, stock_left, can_pay)
    for draw_id, decision in result.to_store.items():
        budget = campaign, published.compact_awards[decision.award_id].credit.unit
        if charged := bool(campaign and decision.amount) and allowance.has_limit(budget):
            allowance.spend(budget, decision.amount)
        stock_id = (
            tx.one(stock, (published.strategy_id, decision.award_id)).stock_id if decision.stock_taken else ""
        )
        _store_outcome(tx, draw_id, inputs[draw_id], decision, budget if charged else ("", ""), stock_id)
        if decision.stock_taken:
            before = tx.one(stock, stock_key(decision.award_id))
            tx.put(stock, before._replace(taken=before.taken + 1))
    return result


def _store_outcome(
    tx: Tx, draw_id: str, inputs: DrawInputs, decision: Decision, budget: tuple[str, str], stock_id: str
) -> None:
    row = OutcomeRow(
        draw_id,
        *inputs,
        prize_id=decision.prize_id,
        award_id=decision.award_id,
        amount=decision.amount,
        picker=decision.picker,
        candidate_id=decision.candidate_id,
        failed_rules="\n".join(decision.failed_rules),
        stock_taken=decision.stock_taken,
        sold_out="\n".join(decision.sold_out),
        over_budget="\n".join(decision.over_budget),
        charged_campaign=budget[0],
        charged_unit=budget[1],
        created_at=tx.now,
        stock_id=stock_id,
    )
    tx.add(outcomes, row)


def _previous_decision(row: OutcomeRow, inputs: DrawInputs) -> Decision:
    if row[1 : 1 + len(inputs)] != inputs:
        raise RequestIdReused(request_id=row.draw_id)
    return Decision(
        prize_id=row.prize_id,
        award_id=row.award_id,
        amount=row.amount,
        picker=row.picker,
        candidate_id=row.candidate_id,
        failed_rules=_split_lines(row.failed_rules),
        stock_taken=row.stock_taken,
        sold_out=_split_lines(row.sold_out),
        over_budget=_split_lines(row.over_budget),
    )


def _split_lines(text: str) -> tuple[str, ...]:
    return tuple(filter(None, text.split("\n")))
