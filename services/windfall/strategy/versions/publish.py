"""Replacing a strategy's current version: with a changed plan, or with the same plan and a new seed."""

import hashlib
from collections.abc import Mapping
from typing import NamedTuple

from windfall.api.award.v1.award_pb2 import Award
from windfall.errors import NotFound, Outcome
from windfall.raffle.codec import committed_award, encode_plan
from windfall.raffle.domain.commitments import rules_commitment
from windfall.raffle.domain.odds import SEED_BYTES
from windfall.raffle.domain.versions import Plan, commitment
from windfall.store import Key, Operator, Tx, log_action, metric_label
from windfall.strategy.tables import (
    AwardCopyRow,
    CurrentVersionRow,
    RulesCommitmentRow,
    VersionRow,
    award_copies,
    current_versions,
    rules_commitments,
    strategies,
    versions,
)


class PublishResult(NamedTuple):
    current_version: int
    is_new: bool


def publish_version(tx: Tx, strategy_id: str, plan: Plan, awards: Mapping[str, Award]) -> PublishResult:
    """Add a version, unless the current one has this plan and these awards. The caller locks the strategy."""
    plan_json = encode_plan(plan)
    bodies = {id: award.SerializeToString(deterministic=True) for id, award in awards.items()}
    current = tx.get(current_versions, (strategy_id,))
    if current and tx.one(versions, current).digest == _digest(plan_json, bodies):
        return PublishResult(current.version, is_new=False)
    return _add_version(tx, strategy_id, plan_json, bodies)


@metric_label("retire")
def retire_versions(tx: Tx, commands: list[tuple[Key, Operator]]) -> list[Outcome[PublishResult]]:
    tx.lock(strategies.table, [key[:1] for key, _ in commands])
    return tx.each(commands, lambda tx, command: _retire_version(tx, *command))


def _retire_version(tx: Tx, key: Key, operator: Operator) -> PublishResult:
    strategy_id, number = key
    row = tx.get(versions, key)
    if row is None:
        raise NotFound(kind="strategy version", id=f"{strategy_id}@{number}")
    if row.retired_at is not None:
        return PublishResult(tx.one(current_versions, (strategy_id,)).version, is_new=False)
    copies = tx.select(
        award_copies, award_copies.c.strategy_id == strategy_id, award_copies.c.version == number
    )
    published = _add_version(tx, strategy_id, row.plan, {copy.award_id: copy.body for copy in copies})
    log_version(tx, operator, "retire version", strategy_id, published.current_version)
    return published


def log_version(tx: Tx, operator: Operator, action: str, strategy_id: str, version: int) -> None:
    """Logs that this version has taken over."""
    campaign = tx.one(strategies.table, (strategy_id,)).campaign
    before, after = {"version": version - 1} if version > 1 else {}, {"version": version}
    log_action(tx, operator, action, strategy_id, campaign=campaign, before=before, after=after)


def _add_version(tx: Tx, strategy_id: str, plan_json: str, awards: Mapping[str, bytes]) -> PublishResult:
    """Retire the current version, if there is one, and store the next with its own seed and commitments."""
    if current := tx.get(current_versions, (strategy_id,)):
        tx.put(versions, tx.one(versions, current)._replace(retired_at=tx.now))
    number = current.version + 1 if current else 1
    seed = tx.random.randbytes(SEED_BYTES)
    tx.add(versions, VersionRow(strategy_id, number, plan_json, _digest(plan_json, awards), seed, tx.now))
    for award_id, body in awards.items():
        tx.add(award_copies, AwardCopyRow(strategy_id, number, award_id, body))
    committed = [committed_award(Award.FromString(body)) for body in awards.values()]
    rules = rules_commitment(commitment(seed), strategy_id, number, plan_json, committed)
    tx.add(rules_commitments, RulesCommitmentRow(strategy_id, number, rules))
    tx.put(current_versions, CurrentVersionRow(strategy_id, number))
    return PublishResult(number, is_new=True)


def _digest(plan_json: str, awards: Mapping[str, bytes]) -> str:
    parts = [plan_json.encode(), *(awards[award_id] for award_id in sorted(awards))]
    return hashlib.sha256(b"".join(parts)).hexdigest()
