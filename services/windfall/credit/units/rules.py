"""Every unit's rules of expiry, which a process reads at most once a second."""

import asyncio
import time

from windfall.api.credit.v1.credit_pb2 import Expiry
from windfall.credit.domain.lots import RulesByUnit, UnitRules
from windfall.credit.tables import unit_rules, units
from windfall.errors import Transient
from windfall.rpc.expiry import parse_expiry
from windfall.runtime import App

MAX_AGE_SECONDS = 1.0  # PutUnit waits this long after a change, so that no replica has the old rules by then


class RulesCache:
    def __init__(self, app: App) -> None:
        self._catalog = app.store.catalog
        self._rules: RulesByUnit | None = None
        self._read_at = 0.0
        self._reading = asyncio.Lock()

    async def current(self) -> RulesByUnit:
        """Callers who wait for a slow read share it, or the next."""
        oldest = time.monotonic() - MAX_AGE_SECONDS
        if self._rules is None or self._read_at <= oldest:
            async with self._reading:
                if self._rules is None or self._read_at <= oldest:
                    self._rules = await self._read()
        return self._rules

    async def _read(self) -> RulesByUnit:
        started = time.monotonic()
        try:
            rows = await self._catalog.read(lambda view: view.select(unit_rules))
        except Transient:
            if self._rules is None:
                raise
            self._read_at = time.monotonic()
            return self._rules  # nobody can change them while the catalog is down
        self._read_at = started
        return {row.unit: UnitRules(parse_expiry(Expiry.FromString(row.expiry)), *row[2:]) for row in rows}


async def current_rules(app: App) -> RulesByUnit:
    return await app.singleton(RulesCache).current()


async def find_unit(app: App, unit: str) -> object:
    """For `runtime/units.py`, as this service need not call itself."""
    return await units.get(app.store, unit)
