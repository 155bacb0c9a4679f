"""For a user's history: the packets and rains that they paid for or won a share of."""

from windfall.redpacket.domain.ids import could_be_packet_id
from windfall.redpacket.tables import packets, rains
from windfall.runtime import App
from windfall.runtime.sources import Source, SourceDetail, SourceDetails


async def describe_sources(app: App, user_id: str, sources: list[Source]) -> SourceDetails:
    """A greeting is read afresh each time, so that an erasure of its sender takes it from every history."""
    ids = {source.id for source in sources}
    packet_ids = set(filter(could_be_packet_id, ids))
    details = await rains.read_each(
        app.store,
        ids - packet_ids,
        lambda rain: SourceDetail(rain.title or rain.greeting, "rain", rain.sender_id),
    )
    for packet in filter(None, await app.store.get_all(packets, [(id,) for id in packet_ids])):
        details[packet.id] = SourceDetail(packet.greeting, sender_id=packet.sender_id)
    return {
        source: details[source.id] if source.kind == "grab" else details[source.id]._replace(sender_id="")
        for source in sources
        if source.id in details
    }
