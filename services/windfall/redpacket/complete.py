"""The completer: finishes each Send that a crash or an outage left recorded."""

import asyncio
from functools import partial

from windfall.errors import Outcome, unwrap
from windfall.redpacket.domain.packet import Packet, State
from windfall.redpacket.fund import fund
from windfall.redpacket.tables import packets
from windfall.runtime import App
from windfall.runtime.sweep import sweep
from windfall.store import Database, Tx


async def complete_sends(app: App) -> bool:
    recorded, resume = packets.c.state == State.RECORDED.value, partial(_resume, app)
    return await sweep(app.store, packets, packets.c.tried_at, app.abandoned_before(), resume, recorded)


async def _resume(app: App, shard: Database, due: list[Packet]) -> None:
    adopted = map(unwrap, await shard.write_all(adopt, [packet.id for packet in due], assured=True))
    fundings = [fund(app, packet) for packet in adopted if packet.state == State.RECORDED]
    for result in await asyncio.gather(*fundings, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result


def adopt(tx: Tx, packet_ids: list[str]) -> list[Outcome[Packet]]:
    """Sends each to the back of the queue, so that packets which keep failing starve no others."""
    keys = [(packet_id,) for packet_id in packet_ids]
    tx.lock(packets, keys)
    return [tx.put(packets, tx.one(packets, key)._replace(tried_at=tx.now)) for key in keys]
