"""The rows that the routine audit reads: all those of each packet that was sent, grabbed or closed."""

from collections.abc import Iterator

from windfall.audit.excerpts import Rows, having, keys_in, stamped
from windfall.audit.shared import recent_freezes
from windfall.redpacket.tables import frozen_users, fundings, grabs, packets, send_records, share_pages
from windfall.store import View
from windfall.values import Micros

_PACKET = ("packet_id",)


def recent_rows(view: View, since: Micros) -> Iterator[list[Rows]]:
    if view.is_catalog:
        yield [Rows(fundings)]
        return
    changed = (stamped(packets, column, since).by("id") for column in ("created_at", "closed_at"))
    for keys in keys_in(view, *changed, stamped(grabs, "grabbed_at", since).by(*_PACKET)):
        yield [
            having(packets, ("id",), keys),
            having(send_records, _PACKET, keys, index=_PACKET),
            having(share_pages, _PACKET, keys),
            having(grabs, _PACKET, keys),
        ]
    yield [recent_freezes(frozen_users, since)]
