"""A process's toggles: following their source, outlasting it, and the admin RPCs that change them."""

import asyncio
import json
import logging
from contextlib import suppress

from windfall.api.admin.v1 import admin_pb2 as pb
from windfall.errors import NotFound, Unavailable
from windfall.rpc import Call, Fields, Page, timestamp
from windfall.settings import Settings
from windfall.store import Database, Tx
from windfall.store.schema import Memo, memos
from windfall.toggles import Change, Source, Toggles
from windfall.toggles.declared import DECLARED, find, tidy
from windfall.toggles.file import Folder
from windfall.toggles.zookeeper import ZooKeeper
from windfall.values import MAX_NOTE_LENGTH, Clock

log = logging.getLogger(__name__)


class ToggleAdmin:
    def __init__(self, settings: Settings, clock: Clock) -> None:
        self.toggles = Toggles()
        self.source: Source | None = None
        if settings.data or settings.zookeeper:
            self.source = Folder(settings.data) if settings.data else ZooKeeper(settings)
        self._clock = clock

    async def start(self, catalog: Database) -> None:
        """From the values last seen, so that a restart while ZooKeeper is down lifts no degradation."""
        self._catalog = catalog
        memo = await catalog.get(memos, ("toggles",)) if self.source else None
        self.toggles.apply(json.loads(memo.text) if memo else {})
        self._saved = self.toggles.texts if isinstance(self.source, ZooKeeper) else None
        if self.source:
            await asyncio.to_thread(self.source.watch, self.toggles.apply)

    async def save(self) -> bool:
        if self._saved is not None and self._saved != (texts := self.toggles.texts):
            await self._catalog.write(_save, Memo("toggles", json.dumps(texts)), critical=True)
            self._saved = texts
        return False

    async def close(self) -> None:
        if self.source:
            await asyncio.to_thread(self.source.close)

    async def list_toggles(self, call: Call, request: pb.ListTogglesRequest) -> pb.ListTogglesResponse:
        every = dict.fromkeys([*DECLARED, *sorted(self.toggles.texts | self.toggles.ignored)])
        keys, token = Page(request).cut(list(every))
        return pb.ListTogglesResponse(toggles=map(self._shown, keys), next_page_token=token)

    async def get_toggle(self, call: Call, request: pb.GetToggleRequest) -> pb.GetToggleResponse:
        key, changes = find(_key(Fields(request))).key, []
        if self.source:
            with suppress(Unavailable):
                changes = await asyncio.to_thread(self.source.changes, key)
        history = [
            pb.ToggleChange(value=value, actor=actor, reason=reason, change_time=timestamp(moment))
            for value, actor, reason, moment in changes
        ]
        return pb.GetToggleResponse(toggle=self._shown(key), changes=history)

    async def set_toggle(self, call: Call, request: pb.SetToggleRequest) -> pb.SetToggleResponse:
        given = Fields(request)
        toggle, value = find(_key(given)), tidy(given.text("value"))
        try:
            toggle.parse(value)
        except ValueError as problem:
            raise given.invalid("value", str(problem)) from None
        await self._change(call, given, value)
        return pb.SetToggleResponse()

    async def unset_toggle(self, call: Call, request: pb.UnsetToggleRequest) -> pb.UnsetToggleResponse:
        if (key := _key(Fields(request))) not in self.toggles.ignored:
            find(key)
        await self._change(call, Fields(request), None)
        return pb.UnsetToggleResponse()

    async def _change(self, call: Call, given: Fields, value: str | None) -> None:
        key, change = _key(given), Change(value, call.origin, given.text("reason"), self._clock())
        if self.source is None:
            raise Unavailable("toggles need WINDFALL_ZOOKEEPER")
        await asyncio.to_thread(self.source.write, key, change)
        log.info("%s set toggle %s to %s", call.origin or "someone", key, value or "its default")

    def _shown(self, key: str) -> pb.Toggle:
        shown = pb.Toggle(
            key=key, overridden=key in self.toggles.texts, problem=self.toggles.ignored.get(key, "")
        )
        with suppress(NotFound):
            toggle = find(key)
            shown.default_value, shown.description = toggle.default, toggle.description
            shown.value = self.toggles.texts.get(key, toggle.default)
        return shown


def _key(given: Fields) -> str:
    return given.text("key", MAX_NOTE_LENGTH) or given.id("key")


def _save(tx: Tx, latest: list[Memo]) -> list[Memo]:
    return [tx.put(memos, memo) for memo in latest]
