"""Every kind of delivery, by the name of its field in the `terms` oneof of the Award proto."""

from collections.abc import Sequence

from windfall.award.delivery import code, credit, nothing, physical, webhook
from windfall.award.domain.wins import Win, WinState
from windfall.runtime import App

KINDS = {
    kind.name: kind
    for kind in (
        credit.KIND,
        code.KIND,
        physical.KIND,
        webhook.KIND,
        nothing.KIND,
    )
}


async def deliver_pending(app: App, recorded: Sequence[Win]) -> None:
    """For wins that have just been recorded, of the kinds that don't wait for a worker."""
    pending = [win for win in recorded if win.state == WinState.PENDING]
    for kind in KINDS.values():
        if kind.deliver_now and (owed := [win for win in pending if win.kind == kind.name]):
            await kind.deliver_now(app, owed)
