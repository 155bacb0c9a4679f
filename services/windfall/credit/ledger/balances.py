"""What an account can spend now. Credit leaves the balance at its time, whenever its expiry is posted."""

from functools import partial

import sqlalchemy as sa

from windfall.api.credit.v1 import credit_pb2 as pb
from windfall.credit.domain.ledger import Account
from windfall.credit.tables import accounts, lots
from windfall.rpc import timestamp
from windfall.runtime import App
from windfall.store import View
from windfall.values import Micros


async def read_balance(app: App, account: Account) -> pb.Balance:
    if not account.lots:
        return _balance_message(account, expired=0)
    return await app.store.of(account.user_id).read(partial(_read_with_lots, account, app.clock()))


def _read_with_lots(stale: Account, now: Micros, view: View) -> pb.Balance:
    """It is one statement, so that an expiry which is posted meanwhile is subtracted exactly once."""
    [owners], [part] = view.parts(accounts), view.parts(lots)
    own = sa.select(sa.func.coalesce(sa.func.sum(part.c.amount), 0))
    own = own.where(part.c.user_id == stale.user_id, part.c.unit == stale.unit)
    later = own.with_only_columns(sa.func.min(part.c.expires_at)).where(part.c.expires_at > now)
    next_time = later.correlate(None).scalar_subquery()
    sums = (
        own.where(each).scalar_subquery()
        for each in (part.c.expires_at <= now, part.c.expires_at == next_time)
    )
    query = sa.select(next_time, *sums, owners).where(
        owners.c.user_id == stale.user_id, owners.c.unit == stale.unit
    )
    expires_at, expired, expiring, *account = view.connection.execute(query).one()
    message = _balance_message(accounts.to_row(account), int(expired))
    if expires_at is not None:
        message.next_expiry.CopyFrom(
            pb.ExpiringCredit(amount=int(expiring), expire_time=timestamp(expires_at))
        )
    return message


def _balance_message(account: Account, expired: int) -> pb.Balance:
    return pb.Balance(
        unit=account.unit,
        balance=account.balance - expired,
        lifetime_total=account.lifetime_total,
        shortfall=account.shortfall,
    )
