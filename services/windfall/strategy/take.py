"""Decide runs under the lock on their stock, and put their outcomes on record in the same commit."""

from typing import NamedTuple

from windfall.errors import Outcome, RequestIdReused
from windfall.store import Tx
from windfall.strategy.domain.draws import Draw, Result
from windfall.strategy.domain.runs import Decided, Run, decide_with_stock
from windfall.strategy.editions import Edition
from windfall.strategy.tables import Record, outcomes, stock


class Claim(NamedTuple):
    edition: Edition
    run: Run


def take_stock(tx: Tx, claims: list[Claim]) -> list[Outcome[Decided]]:
    # Two attempts at one draw want the same locks, so the second reads what the first recorded.
    tx.lock(stock, (key for edition in {each.edition for each in claims} for key in edition.stock_keys))
    tx.load(outcomes, ((draw_id,) for each in claims for draw_id in each.run.draw_ids))
    return tx.each(claims, _take)


def _take(tx: Tx, claim: Claim) -> Decided:
    edition, run = claim
    draws = dict(run.draws())
    recorded = {
        draw_id: _recall(record, edition, draw)
        for draw_id, draw in draws.items()
        if (record := tx.get(outcomes, (draw_id,)))
    }
    decided = decide_with_stock(run, recorded, lambda award: tx.one(stock, (edition.strategy_id, award)).left)
    for draw_id, result in decided.to_record.items():
        _record(tx, draw_id, edition, draws[draw_id], result)
        if result.stock_taken:
            row = tx.one(stock, (edition.strategy_id, result.award_id))
            tx.put(stock, row._replace(taken=row.taken + 1))
    return decided


def _record(tx: Tx, draw_id: str, edition: Edition, draw: Draw, result: Result) -> None:
    record = Record(
        draw_id,
        *_identity(edition, draw),
        prize_id=result.prize_id,
        award_id=result.award_id,
        amount=result.amount,
        picker=result.picker,
        candidate_id=result.candidate_id,
        failed_rules="\n".join(result.failed_rules),
        stock_taken=result.stock_taken,
        created_at=tx.now,
    )
    tx.add(outcomes, record)


def _recall(record: Record, edition: Edition, draw: Draw) -> Result:
    identity = _identity(edition, draw)
    if record[1 : 1 + len(identity)] != identity:
        raise RequestIdReused(request_id=record.draw_id)
    return Result(
        prize_id=record.prize_id,
        award_id=record.award_id,
        amount=record.amount,
        picker=record.picker,
        candidate_id=record.candidate_id,
        failed_rules=tuple(filter(None, record.failed_rules.split("\n"))),
        stock_taken=record.stock_taken,
    )


def _identity(edition: Edition, draw: Draw) -> tuple[str, int, str, str, int, int]:
    """What a draw id stands for: the fields that follow it in a Record."""
    return (
        edition.strategy_id,
        edition.number,
        draw.activity_id,
        draw.user_id,
        draw.number,
        draw.earlier_today,
    )
