"""Removing the greetings of a user who is being erased."""

from windfall.concurrency import finish_all
from windfall.redpacket.domain.packet import Packet
from windfall.redpacket.tables import packets, send_records
from windfall.runtime import App
from windfall.runtime.rewriting import rewrite_rows
from windfall.store import Database, Tx
from windfall.values import Micros


async def erase_greetings(app: App, user_id: str, erased_at: Micros) -> None:
    """A user's packets can be in any database, each beside the record of its Send."""

    async def erase_on(shard: Database) -> None:
        sent = await shard.read(lambda view: view.select(send_records, send_records.c.sender_id == user_id))
        await rewrite_rows(shard, packets, [(each.packet_id,) for each in sent], _erase_greeting)

    await finish_all(map(erase_on, app.store.shards))


def _erase_greeting(tx: Tx, packet: Packet) -> None:
    if packet.greeting:
        tx.put(packets, packet._replace(greeting=""))
