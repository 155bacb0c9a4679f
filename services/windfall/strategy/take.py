"""Decide runs under the lock on their stock, and put their outcomes on record in the same commit."""

from functools import partial
from typing import NamedTuple

from windfall.allowances import LocalAllowance
from windfall.errors import Outcome, RequestIdReused
from windfall.store import Tx
from windfall.strategy.domain.draws import Result
from windfall.strategy.domain.runs import Decided, Run, decide_with_stock
from windfall.strategy.editions import Edition
from windfall.strategy.tables import Record, outcomes, slices, stock

Identity = tuple[str, int, str, str, int, int]
"""What a draw id stands for: the fields that follow it in a Record."""


class Claim(NamedTuple):
    edition: Edition
    run: Run
    campaign: str  # whose budget pays, if any

    def identities(self) -> dict[str, Identity]:
        version = self.edition.strategy_id, self.edition.number
        activity_id, user_id, number, earlier_today, *_ = self.run.first
        return {
            draw_id: (*version, activity_id, user_id, number + step, earlier_today + step)
            for step, draw_id in enumerate(self.run.draw_ids)
        }


def take_stock(tx: Tx, claims: list[Claim]) -> list[Outcome[Decided]]:
    # Two attempts at one draw want the same locks, so the second reads what the first recorded.
    tx.lock(stock, (key for edition in {each.edition for each in claims} for key in edition.stock_keys))
    paying = {(each.edition, each.campaign) for each in claims if each.campaign}
    units = {(campaign, p.unit) for edition, campaign in paying for p in edition.version.payouts.values()}
    purse = LocalAllowance(tx, slices, units)
    tx.load(outcomes, ((draw_id,) for each in claims for draw_id in each.run.draw_ids))
    return tx.each(claims, partial(_take, purse))


def _take(purse: LocalAllowance, tx: Tx, claim: Claim) -> Decided:
    strategy_id, identities = claim.edition.strategy_id, claim.identities()
    recorded = {
        draw_id: _recall(record, identity)
        for draw_id, identity in identities.items()
        if (record := tx.get(outcomes, (draw_id,)))
    }
    decided = decide_with_stock(
        claim.run,
        recorded,
        lambda award_id: tx.one(stock, (strategy_id, award_id)).available(tx.now),
        lambda unit, amount: (
            not purse.holds((claim.campaign, unit)) or purse.affords((claim.campaign, unit), amount)
        ),
    )
    for draw_id, result in decided.to_record.items():
        budget = claim.campaign, claim.edition.terms[result.award_id].credit.unit
        if charged := bool(claim.campaign and result.amount) and purse.holds(budget):
            purse.spend(budget, result.amount)
        _record(tx, draw_id, identities[draw_id], result, budget if charged else ("", ""))
        if result.stock_taken:
            row = tx.one(stock, (strategy_id, result.award_id))
            tx.put(stock, row._replace(taken=row.taken + 1))
    return decided


def _record(tx: Tx, draw_id: str, identity: Identity, result: Result, budget: tuple[str, str]) -> None:
    record = Record(
        draw_id,
        *identity,
        prize_id=result.prize_id,
        award_id=result.award_id,
        amount=result.amount,
        picker=result.picker,
        candidate_id=result.candidate_id,
        failed_rules="\n".join(result.failed_rules),
        stock_taken=result.stock_taken,
        sold_out="\n".join(result.sold_out),
        over_budget="\n".join(result.over_budget),
        charged_campaign=budget[0],
        charged_unit=budget[1],
        created_at=tx.now,
    )
    tx.add(outcomes, record)


def _recall(record: Record, identity: Identity) -> Result:
    if record[1 : 1 + len(identity)] != identity:
        raise RequestIdReused(request_id=record.draw_id)
    return Result(
        prize_id=record.prize_id,
        award_id=record.award_id,
        amount=record.amount,
        picker=record.picker,
        candidate_id=record.candidate_id,
        failed_rules=_lines(record.failed_rules),
        stock_taken=record.stock_taken,
        sold_out=_lines(record.sold_out),
        over_budget=_lines(record.over_budget),
    )


def _lines(text: str) -> tuple[str, ...]:
    return tuple(filter(None, text.split("\n")))
