"""Sends each request again until it has an answer, and checks that answer against the freezes."""

import asyncio
import itertools
import uuid
from collections.abc import Callable
from random import Random
from typing import Any, TypeAlias

from google.protobuf.message_factory import GetMessageClass

from chaos.history import PLAYER_PREFIX, History
from driver.descriptors import METHODS
from windfall.client import AsyncClient
from windfall.errors import Refusal, UserFrozen, WindfallError
from windfall.wire import from_error_message

USERS = 3000
BACKOFF_SECONDS = 0.2

Fields: TypeAlias = dict[str, Any]  # of a request


class Caller:
    def __init__(self, client: AsyncClient, history: History, *, is_crowd: bool = False) -> None:
        self._client, self.history, self._is_crowd = client, history, is_crowd
        self._reasons = (f"case {number}" for number in itertools.count())
        self._doubts: list[tuple[str, Callable[[Any], None], Fields]] = []

    async def call(self, rpc: str, counted: bool = True, **fields: Any) -> Any:
        """Returns the response, or None for a refusal."""
        response, _ = await self._send(rpc, fields)
        self._count(response, counted)
        return response

    async def call_and_record(self, rpc: str, record: Callable[[Any], None], **fields: Any) -> None:
        """For an RPC that stores no refusal, so an attempt that got no answer may succeed after one."""
        response, unanswered = await self._send(rpc, fields)
        self._count(response)
        if response:
            record(response)
        elif unanswered:
            self._doubts.append((rpc, record, fields))

    async def settle_doubts(self) -> None:
        """Sends those requests once more. Call it when the faults are over, and no attempt is waiting."""
        for rpc, record, fields in self._doubts:
            if response := await self.call(rpc, counted=False, **fields):
                record(response)

    async def batch(self, rpc: str, requests: list[Fields]) -> list[tuple[Fields, Any]]:
        """Returns the requests that succeeded, with their responses."""
        done: list[tuple[Fields, Any]] = []
        single, freezes, unanswered = rpc.replace("Batch", ""), self.history.freezes, 0
        waiting = [(request, freezes.watch(single, request)) for request in requests]
        while waiting:
            reply, failures = await self._send(rpc, {"requests": [request for request, _ in waiting]})
            sent, waiting, unanswered = waiting, [], unanswered + failures
            for (request, watch), result in zip(sent, reply.results, strict=True):
                error = from_error_message(result.error) if result.HasField("error") else None
                freezes.judge(watch, error or result.response)
                if error and not _is_final(error, unanswered):
                    self.history.record_retry(rpc, error)
                    waiting.append((request, watch))
                else:
                    self._count(None if error else result.response)
                    done += [] if error else [(request, result.response)]
            unanswered += 1
            await asyncio.sleep(BACKOFF_SECONDS * bool(waiting))
        return done

    async def operate(
        self, rpc: str, changes: Callable[[Any], int] = bool, action: str = "", /, **fields: Any
    ) -> Any:
        """An operator's write, which must log as many entries as `changes` finds in its response.

        The entries are known by their reason. With an `action`, those of other actions don't count.
        """
        if not self.history.is_upgraded:  # release 0.1.0 keeps no log
            return await self.call(rpc, **fields)
        reason = next(self._reasons)
        response, unanswered = await self._send(rpc, fields | {"reason": reason})
        self._count(response)
        entries = int(changes(response)) if response else 0
        # Unless its request id has succeeded, each unanswered attempt may have made a change of its own.
        unknown = 0 if response and "request_id" in fields else unanswered
        self.history.expect_log_entries(action, reason, entries, or_more=unknown)
        return response

    async def _send(self, rpc: str, fields: Fields) -> tuple[Any, int]:
        """Returns the answer, and how many attempts got none."""
        method = METHODS[rpc]
        request = GetMessageClass(method.input_type)(**fields)
        watch, unanswered = self.history.freezes.watch(rpc, fields), 0
        while True:
            try:
                response = await self._client.credit.transport.send(method, request)
                self.history.freezes.judge(watch, response)
            except WindfallError as error:
                self.history.freezes.judge(watch, error)
                if not _is_final(error, unanswered):
                    self.history.record_retry(rpc, error)
                    unanswered += 1
                    await asyncio.sleep(BACKOFF_SECONDS)
                    continue
                response = None
            self.history.calls[rpc] += 1
            self.history.successes[rpc] += response is not None
            return response, unanswered

    def _count(self, response: object, counted: bool = True) -> None:
        self.history.answered += counted
        self.history.answered_to_crowd += counted and self._is_crowd
        self.history.succeeded += counted and response is not None


def _is_final(error: WindfallError, unanswered: int) -> bool:
    """An attempt that got no answer may be waiting in a paused replica, and succeed after the unfreeze."""
    return isinstance(error, Refusal) and not (unanswered and isinstance(error, UserFrozen))


def pick_user(random: Random) -> str:
    return f"{PLAYER_PREFIX}{random.randrange(USERS)}"


def new_id(random: Random) -> str:
    return uuid.UUID(int=random.getrandbits(128)).hex


def new_ids(random: Random, user: str = "") -> Fields:
    return {"request_id": new_id(random), "user_id": user or pick_user(random)}
