"""Loads a process's toggles, keeps a copy in SQL, and serves AdminService's toggle RPCs."""

import asyncio
import json
import logging
from contextlib import suppress

from windfall.api.admin.v1 import admin_pb2 as pb
from windfall.errors import NotFound, Unavailable
from windfall.rpc import Call, Fields, Page, timestamp
from windfall.settings import Settings
from windfall.store import Database
from windfall.store.saving import save_values
from windfall.store.schema import SavedValue, saved_values
from windfall.toggles import ToggleChange, Toggles, ToggleSource
from windfall.toggles.declared import DECLARED, find, normalize
from windfall.toggles.file import FileSource
from windfall.toggles.zookeeper import ZooKeeperSource
from windfall.values import MAX_NOTE_LENGTH, Clock

log = logging.getLogger(__name__)


class ToggleAdmin:
    def __init__(self, settings: Settings, clock: Clock) -> None:
        self.toggles = Toggles()
        self.source: ToggleSource | None = None
        if settings.data or settings.zookeeper:
            self.source = FileSource(settings.data) if settings.data else ZooKeeperSource(settings)
        self._clock = clock

    async def start(self, catalog: Database) -> None:
        """Start from the copy in SQL, so that a restart while ZooKeeper is down resets no toggle."""
        self._catalog = catalog
        saved = await catalog.get(saved_values, ("toggles",)) if self.source else None
        self.toggles.apply(json.loads(saved.text) if saved else {})
        self._saved = self.toggles.texts if isinstance(self.source, ZooKeeperSource) else None
        if self.source:
            await asyncio.to_thread(self.source.watch, self.toggles.apply)

    async def save(self) -> bool:
        if self._saved is not None and self._saved != (texts := self.toggles.texts):
            await self._catalog.write(save_values, SavedValue("toggles", json.dumps(texts)), critical=True)
            self._saved = texts
        return False

    async def close(self) -> None:
        if self.source:
            await asyncio.to_thread(self.source.close)

    async def list_toggles(self, call: Call, request: pb.ListTogglesRequest) -> pb.ListTogglesResponse:
        all_keys = dict.fromkeys([*DECLARED, *sorted(self.toggles.texts | self.toggles.ignored)])
        keys, token = Page(request).paginate(list(all_keys))
        return pb.ListTogglesResponse(toggles=map(self._toggle_message, keys), next_page_token=token)

    async def get_toggle(self, call: Call, request: pb.GetToggleRequest) -> pb.GetToggleResponse:
        key, changes = find(_key(Fields(request))).key, []
        if self.source:
            with suppress(Unavailable):
                changes = await asyncio.to_thread(self.source.changes, key)
        history = [
            pb.ToggleChange(value=value, actor=actor, reason=reason, change_time=timestamp(moment))
            for value, actor, reason, moment in changes
        ]
        return pb.GetToggleResponse(toggle=self._toggle_message(key), changes=history)

    async def set_toggle(self, call: Call, request: pb.SetToggleRequest) -> pb.SetToggleResponse:
        fields = Fields(request)
        toggle, value = find(_key(fields)), normalize(fields.text("value"))
        try:
            toggle.parse(value)
        except ValueError as problem:
            raise fields.invalid("value", str(problem)) from None
        await self._change(call, fields, value)
        return pb.SetToggleResponse()

    async def unset_toggle(self, call: Call, request: pb.UnsetToggleRequest) -> pb.UnsetToggleResponse:
        if (key := _key(Fields(request))) not in self.toggles.ignored:
            find(key)
        await self._change(call, Fields(request), None)
        return pb.UnsetToggleResponse()

    async def _change(self, call: Call, fields: Fields, value: str | None) -> None:
        key, change = _key(fields), ToggleChange(value, call.actor, fields.text("reason"), self._clock())
        if self.source is None:
            raise Unavailable("toggles need WINDFALL_ZOOKEEPER")
        await asyncio.to_thread(self.source.write, key, change)
        log.info("%s set toggle %s to %s", call.actor or "someone", key, value or "its default")

    def _toggle_message(self, key: str) -> pb.Toggle:
        message = pb.Toggle(
            key=key, overridden=key in self.toggles.texts, problem=self.toggles.ignored.get(key, "")
        )
        with suppress(NotFound):
            toggle = find(key)
            message.default_value, message.description = toggle.default, toggle.description
            message.value = self.toggles.texts.get(key, toggle.default)
        return message


def _key(fields: Fields) -> str:
    return fields.text("key", MAX_NOTE_LENGTH) or fields.id("key")
