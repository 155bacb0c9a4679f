"""The completer: finishes each Send that a crash or an outage left recorded."""

from functools import partial

from windfall.redpacket.fund import fund
from windfall.redpacket.tables import packets
from windfall.runtime import App
from windfall.runtime.sweep import resume_unfinished


async def complete_sends(app: App) -> bool:
    return await resume_unfinished(app, packets, partial(fund, app))
