"""What the end of a campaign does to its lotteries."""

from windfall.activity.lottery.cancelling import CancelCommand, finish_cancellation, start_cancellation
from windfall.activity.lottery.catalog import StoredLottery, lock_lottery
from windfall.activity.lottery.closing import CloseCommand, finish_closing, start_closing
from windfall.activity.tables import lotteries
from windfall.runtime import App
from windfall.store import Operator, Tx


def stop_lotteries(tx: Tx, campaign: str, operator: Operator, *, refund: bool) -> list[StoredLottery]:
    """Returns those that it stopped. Entrants are owed either a draw or their price, so a lottery only stops
    taking entries, unless it is to be refunded."""
    stopped = []
    for each in lotteries.lock_campaign(tx, campaign):
        state = lock_lottery(tx, each.id).run.state
        if refund and state in ("open", "closing", "closed"):
            stopped.append(start_cancellation(tx, CancelCommand(each.id, operator)))
        elif state == "open":
            stopped.append(start_closing(tx, CloseCommand(each.id, operator)))
    return stopped


async def finish_stopping(app: App, lottery: StoredLottery) -> None:
    await finish_cancellation(app, await finish_closing(app, lottery))
