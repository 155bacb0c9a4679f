"""Definitions that a campaign puts in a service's catalog: awards, strategies, activities and rebates."""

import hashlib
from collections.abc import Callable, Collection, Iterable
from copy import copy
from typing import Any, Generic, NamedTuple, TypeVar

import sqlalchemy as sa
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from windfall.api.catalog.v1 import catalog_pb2 as pb
from windfall.errors import EtagMismatch, NotFound, OwnedByAnotherCampaign
from windfall.store import Schema, Store, Tx
from windfall.store.history import Version, Versioned, record_version
from windfall.store.operator_log import Operator, differences, log_action
from windfall.values.sizes import cache_by_size

M = TypeVar("M", bound=Message)
T = TypeVar("T")

DEFINITIONS_PER_READ = 16  # each can have 4 MiB


class Definition(NamedTuple):
    id: str
    campaign: str
    etag: str
    body: bytes


class PutDefinitionCommand(NamedTuple, Generic[M]):
    message: M
    etag: str
    validate_only: bool
    operator: Operator


class StoredDefinition(NamedTuple, Generic[M]):
    """A stored definition. Readers share `message`, so copy it before you change it."""

    message: M
    etag: str
    change: pb.Change.ValueType = pb.CHANGE_UNCHANGED


class Catalog(Generic[M]):
    """One kind of definition: a message with an `id` and a `campaign`. One that holds limits keeps its
    history, so that the audit can judge past days. One that can hold a secret has `hide_secrets`, which
    changes its JSON form before that is logged."""

    def __init__(
        self,
        schema: Schema,
        name: str,
        message: type[M],
        *,
        keep_history: bool = False,
        hide_secrets: Callable[[dict[str, Any]], None] = lambda values: None,
    ) -> None:
        self.kind = message.DESCRIPTOR.name.lower()
        self.table = schema.catalog(name, Definition, key=("id",))
        self._parse = cache_by_size(message.FromString, len)
        self._keep_history, self._hide_secrets = keep_history, hide_secrets
        self.versions = Versioned(
            self.kind, self.table, lambda row: Version((self.kind, row.id, ""), row.etag, row.body)
        )

    def read(self, row: Definition) -> StoredDefinition[M]:
        return StoredDefinition(self._parse(row.body), row.etag)

    async def get(self, store: Store, id: str) -> StoredDefinition[M]:
        """Read the committed definition, with no cache, so that every replica sees a change at once."""
        row = await store.catalog.get(self.table, (id,))
        if row is None:
            raise NotFound(kind=self.kind, id=id)
        return self.read(row)

    async def read_each(self, store: Store, ids: Iterable[str], pick: Callable[[M], T]) -> dict[str, T]:
        """What `pick` takes from each of these definitions that exists."""
        keys = [(id,) for id in set(ids)]
        picked: dict[str, T] = {}
        for start in range(0, len(keys), DEFINITIONS_PER_READ):
            rows = await store.catalog.get_all(self.table, keys[start : start + DEFINITIONS_PER_READ])
            picked |= {row.id: pick(self.read(row).message) for row in rows if row}
        return picked

    def put_all(self, tx: Tx, puts: list[PutDefinitionCommand[M]]) -> list[Any]:
        """The whole use case, for a definition that needs no other rows."""
        return tx.each(puts, self.put)

    def put(self, tx: Tx, put: PutDefinitionCommand[M]) -> StoredDefinition[M]:
        message: Any = put.message
        message.DiscardUnknownFields()
        key = (message.id,)
        tx.lock(self.table, [key])
        before = tx.get(self.table, key)
        if before and before.campaign != message.campaign:
            raise OwnedByAnotherCampaign(kind=self.kind, id=message.id, campaign=before.campaign)
        # Compare the content before the etag, so that a retry succeeds.
        if before and self._parse(before.body) == message:
            return self.read(before)
        if put.etag and put.etag != (before and before.etag):
            raise EtagMismatch(kind=self.kind, id=message.id)
        body = message.SerializeToString(deterministic=True)
        row = Definition(message.id, message.campaign, hashlib.sha256(body).hexdigest()[:16], body)
        if not put.validate_only:
            (tx.put if before else tx.add)(self.table, row)
            if self._keep_history:
                record_version(tx, self.versions.version_of(row), replaced=before.etag if before else "")
            self._log_put(tx, put.operator, before, row)
        return StoredDefinition(message, row.etag, pb.CHANGE_UPDATED if before else pb.CHANGE_CREATED)

    def with_new_awards(
        self, tx: Tx, put: PutDefinitionCommand[M], stored: StoredDefinition[M], award_ids: Collection[str]
    ) -> StoredDefinition[M]:
        """For a put that has renewed its copies of these awards. That alone counts as an update."""
        if not award_ids or stored.change != pb.CHANGE_UNCHANGED:
            return stored
        message: Any = put.message
        after = {"award_ids": sorted(award_ids)}
        log_action(tx, put.operator, f"put {self.kind}", message.id, campaign=message.campaign, after=after)
        return stored._replace(change=pb.CHANGE_UPDATED)

    def lock_campaign(self, tx: Tx, campaign: str) -> list[M]:
        """Lock a campaign's definitions, and return copies of them in order of id."""
        [part] = tx.parts(self.table)
        ids = sa.select(part.c.id).where(part.c.campaign == campaign).order_by(part.c.id)
        keys = [(id,) for id in tx.connection.scalars(ids)]
        tx.lock(self.table, keys)
        return [copy(self.read(tx.one(self.table, key)).message) for key in keys]

    def _log_put(self, tx: Tx, operator: Operator, before: Definition | None, after: Definition) -> None:
        old, new = (
            MessageToDict(self._parse(row.body), preserving_proto_field_name=True) if row else {}
            for row in (before, after)
        )
        changes = differences(old, new)
        for values in changes.values():
            self._hide_secrets(values)
        log_action(tx, operator, f"put {self.kind}", after.id, campaign=after.campaign, **changes)
