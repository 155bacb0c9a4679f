"""Paying for a make-up that is recorded, and finishing it.

The Spend is keyed by the make-up, and the credit service keeps its answer, a refusal too. A retry, another
request for the same day and the recovery worker may therefore all run these steps at once.
"""

from dataclasses import replace
from functools import partial

from windfall.api.credit.v1.credit_pb2 import Source
from windfall.errors import Refusal
from windfall.rebate.domain.make_ups import MakeUp
from windfall.rebate.make_ups.finish import CompleteCommand, complete_make_ups, refuse_make_ups
from windfall.rebate.rewards.limits import write_within_budget
from windfall.rebate.rewards.lookup import read_rules, seed_for
from windfall.rebate.tables import make_ups
from windfall.runtime import App
from windfall.runtime.sweep import resume_unfinished
from windfall.wire import to_error_message


async def finish_make_up(app: App, make_up: MakeUp) -> MakeUp:
    """An unknown outcome is raised, and leaves the make-up recorded, to be tried again."""
    if make_up.state != "recorded":
        return make_up
    try:
        await _pay(app, make_up)
    except Refusal as refusal:
        failure = to_error_message(refusal).SerializeToString()
        return await app.store.of(make_up.user_id).write(refuse_make_ups, (make_up, failure), critical=True)
    stored = await app.store.catalog.read(partial(read_rules, make_up.rule_ids.split("\n")))
    rules = [replace(rule, is_open=True) for rule in stored]
    command = CompleteCommand(make_up, app.settings.timezone, rules, seed_for(app, rules))
    return await write_within_budget(app, complete_make_ups, command, make_up.user_id, critical=True)


async def _pay(app: App, make_up: MakeUp) -> None:
    if make_up.price:
        await app.peers.credit.spend(
            request_id=f"make_up:{make_up.id}",
            user_id=make_up.user_id,
            unit=make_up.unit,
            amount=make_up.price,
            campaign=make_up.campaign,
            source=Source(kind="make_up", id=make_up.id),
        )


async def resume_make_ups(app: App) -> bool:
    return await resume_unfinished(app, make_ups, partial(finish_make_up, app))
