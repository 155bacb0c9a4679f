"""The recovery worker that funds each packet which a crash or an outage left recorded."""

from functools import partial

from windfall.redpacket.packets.funding import fund_packet
from windfall.redpacket.tables import packets
from windfall.runtime import App
from windfall.runtime.sweep import resume_unfinished


async def resume_sends(app: App) -> bool:
    return await resume_unfinished(app, packets, partial(fund_packet, app))
