"""The RPCs that list undelivered wins, and that claim, ship, retry or compensate one."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from windfall.api.award.v1 import award_pb2 as pb
from windfall.award.delivery import physical
from windfall.award.delivery.actions import Change, run_action
from windfall.award.delivery.holding import IS_NOT_HELD
from windfall.award.delivery.registry import KINDS
from windfall.award.delivery.terms import has_reference, with_whole_terms
from windfall.award.domain.wins import ON_ITS_WAY, Win, WinState
from windfall.award.summaries import UNDELIVERED
from windfall.award.tables import DRAW_ORDER, Verb, awards, frozen_users, restocks, wins
from windfall.award.wins.messages import STATES_BY_NUMBER
from windfall.award.wins.showing import is_only_fulfilment, require_visible, show_wins
from windfall.errors import PermissionDenied
from windfall.rpc import Call, Fields, Page
from windfall.runtime import App
from windfall.runtime.units import read_unit
from windfall.store import Operator, Tx, View
from windfall.summaries import Labels, Stretch, stretches_with_matches


async def list_deliveries(
    app: App, call: Call, request: pb.ListDeliveriesRequest
) -> pb.ListDeliveriesResponse:
    fields = Fields(request)
    if request.state == pb.WIN_STATE_DELIVERED:
        raise fields.invalid("state", "can be any but delivered, which has too many wins to sort")
    state = fields.choice("state", STATES_BY_NUMBER)
    if call.roles == {"fulfilment"} and state != WinState.CLAIMED:
        raise PermissionDenied(why="the fulfilment role may list only the wins that are claimed")
    wanted = {name: fields.id(name) for name in ("campaign", "award_id") if getattr(request, name)}

    def matches(labels: Labels) -> bool:
        return wanted.items() <= dict(zip(("campaign", "award_id"), labels, strict=True)).items()

    def narrow(view: View, after: list[Any]) -> Iterator[sa.ColumnElement[bool]]:
        """Skips the stretches of time in which only other campaigns or awards have wins in this state."""
        rest = Stretch(*after[:1])
        found = stretches_with_matches(view, UNDELIVERED, state, rest, matches, newest_first=False)
        return ((wins.c.drawn_at >= a) & (wins.c.drawn_at < b) for a, b in (found if wanted else [rest]))

    where = [getattr(wins.c, name) == value for name, value in {"state": state, **wanted}.items()]
    if state in ON_ITS_WAY and not request.include_held:
        where.append(IS_NOT_HELD)
    rows, token = await Page(request).fetch(
        app.store.shards, wins, *where, order=DRAW_ORDER, index=("state", *DRAW_ORDER), narrow=narrow
    )
    return pb.ListDeliveriesResponse(wins=await show_wins(app, call, rows), next_page_token=token)


async def claim_win(app: App, call: Call, request: pb.ClaimWinRequest) -> pb.ClaimWinResponse:
    fields = Fields(request).nested("address")
    lines = {field.name: fields.text(field.name) for field in pb.Address.DESCRIPTOR.fields}
    for required in ("recipient", "street"):
        if not lines[required].strip():
            raise fields.invalid(required, "is required")
    address = pb.Address(**lines).SerializeToString()

    def claim(tx: Tx, win: Win) -> Win:
        frozen_users.refuse_if_frozen(tx, win.user_id)
        return win.claim(tx.now, address)

    operator = Operator(call.actor) if call.is_operator else None
    win, replayed = await run_action(app, call, Fields(request), "claim", claim, operator, address.hex())
    [message] = await show_wins(app, call, [win], known_address=address)
    return pb.ClaimWinResponse(win=message, replayed=replayed)


async def ship_win(app: App, call: Call, request: pb.ShipWinRequest) -> pb.ShipWinResponse:
    tracking = Fields(request).text("tracking")

    def ship(tx: Tx, win: Win) -> Win:
        require_visible(call, win)
        if request.correct and win.kind == physical.KIND.name and win.state == WinState.DELIVERED:
            return win._replace(tracking=tracking)
        shipped = win.ship(tx.now, tracking)
        frozen_users.refuse_if_frozen(tx, win.user_id)
        return shipped

    parameters = [tracking, "correct"] if request.correct else [tracking]
    return pb.ShipWinResponse(**await _run_for_operator(app, call, request, "ship", ship, *parameters))


async def retry_delivery(app: App, call: Call, request: pb.RetryDeliveryRequest) -> pb.RetryDeliveryResponse:
    if is_only_fulfilment(call) and not request.resend:
        raise PermissionDenied(why="the fulfilment role may only resend a parcel")
    award, whole_terms = await _read_terms(app, Fields(request))

    def retry(tx: Tx, win: Win) -> Win:
        kind = KINDS[require_visible(call, win).kind]
        if whole_terms and has_reference(win):
            win = win._replace(terms=whole_terms)
        win = kind.refresh_terms(win, award)
        if is_only_fulfilment(call) and (kind is not physical.KIND or win.state != WinState.DELIVERED):
            raise win.wrong_state("resend")
        if request.resend and kind.resend and win.state == WinState.DELIVERED:
            return kind.resend(win, tx.now, kind.start)
        _refuse_if_restocked(tx, win, "retry")
        return win.retry(tx.now, kind.start)

    parameters = ["resend"] if request.resend else []
    return pb.RetryDeliveryResponse(
        **await _run_for_operator(app, call, request, "retry", retry, *parameters)
    )


def _refuse_if_restocked(tx: Tx, win: Win, action: str) -> None:
    restock = tx.get(restocks, wins.key_of(win))
    if restock and (restock.returned or restock.tried_at is not None):
        what = "its price has gone back to the buyer" if win.is_bought else "its unit has gone back to stock"
        raise win.wrong_state(action, f"{win.state}, and {what}")


async def _read_terms(app: App, fields: Fields) -> tuple[pb.Award, bytes]:
    """The award of the request's win as it is defined now, and the win's own whole terms. Both are empty if
    there is no such win."""
    user_id, draw_id = fields.id("user_id"), fields.id("draw_id")
    win = await app.store.of(user_id).get(wins, (user_id, draw_id))
    if win is None:
        return pb.Award(), b""
    row = await app.store.catalog.get(awards.table, (win.award_id,))
    return awards.read(row).message if row else pb.Award(), (await with_whole_terms(app, win)).terms


async def compensate_win(app: App, call: Call, request: pb.CompensateWinRequest) -> pb.CompensateWinResponse:
    fields = Fields(request)
    unit, amount = await read_unit(app, fields), fields.amount()

    def compensate(tx: Tx, win: Win) -> Win:
        if win.is_bought:
            _refuse_if_restocked(tx, win, "compensate")
        return win.compensate(
            tx.now,
            unit,
            amount,
            confirm_not_delivered=request.confirm_not_delivered,
            allow_pending=KINDS[win.kind].can_compensate_pending,
        )

    response = await _run_for_operator(app, call, request, "compensate", compensate, unit, amount)
    return pb.CompensateWinResponse(**response)


async def _run_for_operator(
    app: App, call: Call, request: Any, verb: Verb, change: Change, *parameters: object
) -> dict[str, Any]:
    """Returns the fields that the responses share."""
    fields = Fields(request)
    win, replayed = await run_action(app, call, fields, verb, change, call.operator(fields), *parameters)
    [message] = await show_wins(app, call, [require_visible(call, win)])
    return {"win": message, "replayed": replayed}
