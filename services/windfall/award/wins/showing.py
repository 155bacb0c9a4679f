"""What each caller may see of a win, and the record of who has seen an address."""

from collections.abc import Sequence
from typing import Any

from windfall.api.award.v1 import award_pb2 as pb
from windfall.award.domain.wins import MAY_BE_RESTOCKED, ON_ITS_WAY, Win, WinState
from windfall.award.tables import frozen_users, restocks, voids, wins
from windfall.award.wins.messages import public_win_message, void_message
from windfall.errors import NotFound, unwrap
from windfall.rpc import Call
from windfall.runtime import App
from windfall.sharding import slot_of
from windfall.store import Key, Operator, Table, Tx, log_action, metric_label


def is_only_fulfilment(call: Call) -> bool:
    """Support adds no right to change anything, so it does not lift this role's limits."""
    return "fulfilment" in call.roles and call.roles.isdisjoint(("admin", "service"))


def require_visible(call: Call, win: Win) -> Win:
    if call.roles == {"fulfilment"} and win.kind != "physical":
        raise NotFound(kind="physical win", id=win.draw_id)
    return win


async def show_wins(app: App, call: Call, shown: Sequence[Win], known_address: bytes = b"") -> list[pb.Win]:
    """An address is first logged as read, unless the caller is its owner or has just sent it."""

    async def find(table: Table[Any], keys: set[Key]) -> dict[Key, Any]:
        rows = await app.store.get_all(table, list(keys)) if keys else []
        return {table.key_of(row): row for row in rows if row}

    states = await find(frozen_users.table, {(win.user_id,) for win in shown if win.state in ON_ITS_WAY})
    voided = await find(voids, {wins.key_of(win) for win in shown if win.state == WinState.VOIDED})
    restocked = await find(restocks, {wins.key_of(win) for win in shown if win.state in MAY_BE_RESTOCKED})
    if not call.user_id:
        await _log_reads(app, call, [win for win in shown if win.address not in (b"", known_address)])

    def show(win: Win) -> pb.Win:
        message, key = _win_message(call, win), wins.key_of(win)
        message.held = win.state in ON_ITS_WAY and key[:1] in states and states[key[:1]].is_frozen
        message.restocked = key in restocked and restocked[key].returned
        if key in voided:
            message.void.CopyFrom(void_message(voided[key], win))
        return message

    return list(map(show, shown))


def _win_message(call: Call, win: Win) -> pb.Win:
    message = public_win_message(win)
    message.tracking = win.tracking
    # Whoever sees a code can redeem it.
    if "admin" in call.roles or (
        win.state != WinState.VOIDED and not call.roles <= {"support", "fulfilment"}
    ):
        message.code = win.code
    if call.user_id or call.roles == {"fulfilment"}:
        message.cost, message.cost_unit, message.last_error = 0, "", ""
    if win.address:
        message.address.ParseFromString(win.address)
    return message


async def _log_reads(app: App, call: Call, read: list[Win]) -> None:
    commands = [(win, Operator(call.actor)) for win in read]
    outcomes = await app.store.write_all(
        _record_reads, commands, slot=lambda command: slot_of(command[0].user_id)
    )
    for outcome in outcomes:
        unwrap(outcome)


@metric_label("read_address")
def _record_reads(tx: Tx, commands: list[tuple[Win, Operator]]) -> list[None]:
    for win, operator in commands:
        log_action(tx, operator, "read address", win.draw_id, campaign=win.campaign, user_id=win.user_id)
    return [None] * len(commands)
