"""Giving tickets to an operator's list of users. It sets what each is given, so it can be repeated."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from windfall.activity.domain.lottery import Entrant
from windfall.activity.lottery.catalog import StoredLottery
from windfall.activity.lottery.tickets import lock_fences, require_open_fence
from windfall.activity.tables import entrants, frozen_users
from windfall.errors import Outcome, unwrap
from windfall.runtime import App
from windfall.sharding import slot_of
from windfall.store import Database, Operator, Tx, log_action, metric_label


class ImportCommand(NamedTuple):
    lottery: StoredLottery
    tickets: Mapping[str, int]  # by user
    validate_only: bool
    operator: Operator


class ImportResult(NamedTuple):
    changed_count: int
    frozen_user_ids: list[str]


async def import_tickets(app: App, command: ImportCommand) -> ImportResult:
    by_shard: dict[Database, dict[str, int]] = defaultdict(dict)
    for user_id, tickets in command.tickets.items():
        by_shard[app.store.of(user_id)][user_id] = tickets
    parts = [command._replace(tickets=tickets) for tickets in by_shard.values()]
    # Critical, as one database can't refuse its part for load and say that nothing was written.
    outcomes = await app.store.write_all(
        import_entrants, parts, slot=lambda part: slot_of(next(iter(part.tickets))), critical=True
    )
    results = list(map(unwrap, outcomes))
    frozen = sorted(user_id for each in results for user_id in each.frozen_user_ids)
    return ImportResult(sum(each.changed_count for each in results), frozen)


@metric_label("import")
def import_entrants(tx: Tx, commands: list[ImportCommand]) -> list[Outcome[ImportResult]]:
    """Whoever makes an entrant's row holds the fence, so a row that is missing here stays missing."""
    lock_fences(tx, (each.lottery.spec.id for each in commands))
    tx.lock(entrants, ((each.lottery.spec.id, user_id) for each in commands for user_id in each.tickets))
    frozen_users.load(tx, (user_id for each in commands for user_id in each.tickets))
    return tx.each(commands, _import)


def _import(tx: Tx, command: ImportCommand) -> ImportResult:
    spec, run = command.lottery
    require_open_fence(tx, spec.id)
    changed, gained, frozen = 0, 0, []
    with tx.dry_run(discard=command.validate_only):
        for user_id, tickets in command.tickets.items():
            before = tx.get(entrants, (spec.id, user_id)) or Entrant(spec.id, user_id, run.alias_of(user_id))
            imported = min(tickets, spec.max_tickets - before.entered - before.unpaid)
            if imported > before.imported and frozen_users.has(tx, user_id):
                frozen.append(user_id)
            elif imported != before.imported:
                tx.put(entrants, before._replace(imported=imported, updated_at=tx.now))
                changed, gained = changed + 1, gained + imported - before.imported
        if changed:
            after = {"users": changed, "tickets_added": gained}
            log_action(tx, command.operator, "import entrants", spec.id, campaign=spec.campaign, after=after)
    return ImportResult(changed, frozen)
