"""The index in OpenSearch."""

import logging
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import contextmanager, suppress
from http import HTTPStatus
from typing import Any, get_type_hints

from opensearchpy import AsyncOpenSearch, NotFoundError, RequestError, TransportError

from windfall.errors import Unavailable
from windfall.query.domain.records import (
    Ranking,
    Record,
    RecordFilter,
    RecordGroup,
    RecordKind,
    UserTally,
    top_users,
)
from windfall.settings import Settings
from windfall.values import Micros

log = logging.getLogger(__name__)
logging.getLogger("opensearch").setLevel(logging.ERROR)  # it would log whole requests

TIMEOUT_SECONDS = 20
PRUNE_TIMEOUT_SECONDS = 3600
BUCKETS_PER_PAGE = 10_000
# OpenSearch sums in doubles. An amount is stored as two halves, whose sums are exact for 268 million records.
_HALF = 2**25

_HALVES = ("high", "low", "cost_high", "cost_low")
_UNKNOWN_FIELD = "strict_dynamic_mapping_exception"

_TYPES = {int: "long", bool: "boolean"}
_FIELDS = {name: _TYPES.get(kind, "keyword") for name, kind in get_type_hints(Record).items()}
_MAPPINGS = {
    "dynamic": "strict",
    "properties": {name: {"type": kind} for name, kind in (_FIELDS | dict.fromkeys(_HALVES, "long")).items()},
}


class OpenSearchIndex:
    def __init__(self, settings: Settings) -> None:
        self._alias = f"{settings.namespace}-records"
        self._client = AsyncOpenSearch(
            list(settings.opensearch_urls),
            ca_certs=settings.opensearch_tls_ca and str(settings.opensearch_tls_ca),
            timeout=TIMEOUT_SECONDS,
            max_retries=len(settings.opensearch_urls),
        )

    async def put(self, batch: Sequence[Record]) -> None:
        failures = await self._write(batch) if batch else []
        if any(each["status"] == HTTPStatus.NOT_FOUND for each in failures):
            await self._create()
            failures = await self._write(batch)
        if any(each["error"]["type"] == _UNKNOWN_FIELD for each in failures):
            await self._add_new_fields()
            failures = await self._write(batch)
        if faults := [each for each in failures if _is_the_records_fault(each["error"])]:
            raise ValueError(f"OpenSearch refused record {faults[0]['_id']}: {faults[0]['error']['type']}")
        if failures:
            raise _outage(failures[0]["error"]["type"])

    async def absent(self, batch: Sequence[Record]) -> list[Record]:
        ids = {"ids": {"values": [record.id for record in batch]}}
        found = await self._search(RecordFilter(), {"size": len(batch), "_source": False}, ids)
        present = {hit["_id"] for hit in found["hits"]["hits"]}
        return [record for record in batch if record.id not in present]

    async def search(self, record_filter: RecordFilter, after: Sequence[Any], limit: int) -> list[Record]:
        body = {"size": limit, "sort": [{"created_at": "desc"}, {"id": "desc"}]}
        found = await self._search(record_filter, body | ({"search_after": list(after)} if after else {}))
        sources = (hit["_source"] for hit in found["hits"]["hits"])
        rows = (Record(**{name: source[name] for name in source.keys() & _FIELDS}) for source in sources)
        return [row._replace(kind=RecordKind(row.kind)) for row in rows]

    async def group(self, record_filter: RecordFilter, step: Micros) -> list[RecordGroup]:
        begins = {"begins": {"histogram": {"field": "created_at", "interval": step}}}
        sources = [begins, *map(_terms, ("kind", "prize_id", "unit"))]
        return [
            _parse_group(bucket)
            async for page in self._buckets(record_filter, sources, _sums())
            for bucket in page
        ]

    async def count_users(self, record_filter: RecordFilter) -> int:
        """Lists the users, because the `cardinality` aggregation only estimates."""
        return sum([len(page) async for page in self._buckets(record_filter, [_terms("user_id")], {})])

    async def rank_users(
        self, record_filter: RecordFilter, ranking: Ranking, unit: str, limit: int
    ) -> list[UserTally]:
        """Lists the users, because a `terms` aggregation only estimates its top."""
        counts = {
            "draws": _only(kind=RecordKind.DRAW),
            "wins": _only(is_win=True),
            "voided": _only(kind=RecordKind.VOID),
            "credit": _only(kind=RecordKind.DRAW, unit=unit) | {"aggs": _sums()},
            "costs": _only(kind=RecordKind.DRAW, cost_unit=unit) | {"aggs": _sums("cost_")},
        }
        top: list[UserTally] = []
        async for page in self._buckets(record_filter, [_terms("user_id")], counts):
            top = top_users([*top, *map(_parse_user, page)], ranking, limit)
        return top

    async def prune(self, indexed_before: Micros) -> int:
        return await self._delete({"range": {"indexed_at": {"lt": indexed_before}}})

    async def drop(self, campaign: str, before: Micros) -> int:
        conditions = [{"term": {"campaign": campaign}}, {"range": {"created_at": {"lt": before}}}]
        return await self._delete({"bool": {"filter": conditions}})

    async def _delete(self, query: dict[str, Any]) -> int:
        with _errors_as_outage():
            response = await self._client.delete_by_query(
                index=self._alias,
                body={"query": query},
                params={"conflicts": "proceed", "refresh": "true", "ignore_unavailable": "true"},
                request_timeout=PRUNE_TIMEOUT_SECONDS,
            )
        return int(response["deleted"])

    async def close(self) -> None:
        await self._client.close()

    async def _write(self, batch: Sequence[Record]) -> list[Any]:
        """Returns the items that failed."""
        lines: list[object] = []
        for record in batch:
            halves = zip(_HALVES, (*divmod(record.amount, _HALF), *divmod(record.cost, _HALF)), strict=True)
            lines += {"index": {"_id": record.id}}, record._asdict() | dict(halves)
        # Requiring the alias stops OpenSearch from recreating a lost index with guessed mappings.
        params = {
            "require_alias": "true",
            "refresh": "true",
            "filter_path": "items.*.status,items.*.error,items.*._id",
        }
        with _errors_as_outage():
            response = await self._client.bulk(index=self._alias, body=lines, params=params)
        return [item["index"] for item in response["items"] if "error" in item["index"]]

    async def _require_no_index(self) -> None:
        """The alias is missing. If an index is still there, only an operator knows whether to use it."""
        with _errors_as_outage():
            found = await self._client.indices.get_alias(
                index=f"{self._alias}-*", params={"expand_wildcards": "all"}
            )
        if found and not any(self._alias in each["aliases"] for each in found.values()):  # or it is just made
            raise _outage(f"the alias {self._alias} is missing: point it at {' or '.join(sorted(found))}")

    async def _create(self) -> None:
        await self._require_no_index()
        body = {
            "aliases": {self._alias: {}},
            "mappings": _MAPPINGS,
            "settings": {"auto_expand_replicas": "0-1"},
        }
        with _errors_as_outage(), suppress(RequestError):  # another replica made it first
            await self._client.indices.create(index=f"{self._alias}-1", body=body)
            log.warning("made the index %s; unless the suite is new, run `windfall reindex`", self._alias)

    async def _add_new_fields(self) -> None:
        """An index that an earlier release made refuses the fields that records have gained since."""
        with _errors_as_outage():
            await self._client.indices.put_mapping(index=self._alias, body=_MAPPINGS)

    async def _buckets(
        self, record_filter: RecordFilter, sources: list[Any], sums: dict[str, Any]
    ) -> AsyncIterator[list[Any]]:
        composite: dict[str, Any] = {"sources": sources, "size": BUCKETS_PER_PAGE}
        while True:
            body = {"size": 0, "aggs": {"all": {"composite": composite, "aggs": sums}}}
            found = (await self._search(record_filter, body)).get("aggregations", {"all": {"buckets": []}})[
                "all"
            ]
            yield found["buckets"]
            if len(found["buckets"]) < BUCKETS_PER_PAGE:
                return
            composite["after"] = found["after_key"]

    async def _search(self, record_filter: RecordFilter, body: dict[str, Any], *more: dict[str, Any]) -> Any:
        conditions = [
            *more,
            {"range": {"created_at": {"gte": record_filter.begins, "lt": record_filter.ends}}},
            *([{"terms": {"kind": record_filter.kinds}}] if record_filter.kinds else []),
            *({"term": {name: value}} for name, value in record_filter.exact_fields.items()),
        ]
        excluded = [{"term": {"is_blacklisted": True}}] if record_filter.hide_blacklisted else []
        query = {"bool": {"filter": conditions, "must_not": excluded}}
        with _errors_as_outage(), suppress(NotFoundError):
            return await self._client.search(
                index=self._alias,
                body=body | {"query": query, "track_total_hits": False},
                params={"allow_partial_search_results": "false"},
            )
        await self._require_no_index()
        return {"hits": {"hits": []}}  # nothing has been put yet


def _is_the_records_fault(error: dict[str, Any]) -> bool:
    """The status can't tell: a closed index, or an alias of several indexes, is a bad request too."""
    return error["type"] == "mapper_parsing_exception" or "immense term" in error.get("reason", "")


def _terms(field: str) -> dict[str, Any]:
    return {field: {"terms": {"field": field}}}


def _only(**values: object) -> dict[str, Any]:
    return {"filter": {"bool": {"filter": [{"term": {name: value}} for name, value in values.items()]}}}


def _sums(prefix: str = "") -> dict[str, Any]:
    return {half: {"sum": {"field": prefix + half}} for half in ("high", "low")}


def _parse_sum(bucket: dict[str, Any]) -> int:
    return int(bucket["high"]["value"]) * _HALF + int(bucket["low"]["value"])


def _parse_user(bucket: dict[str, Any]) -> UserTally:
    draws, wins, voided = (bucket[name]["doc_count"] for name in ("draws", "wins", "voided"))
    value = _parse_sum(bucket["credit"]) + _parse_sum(bucket["costs"])
    return UserTally(bucket["key"]["user_id"], draws, wins, voided, value)


def _parse_group(bucket: dict[str, Any]) -> RecordGroup:
    key, amount = bucket["key"], _parse_sum(bucket)
    return RecordGroup(
        int(key["begins"]), RecordKind(key["kind"]), key["prize_id"], key["unit"], bucket["doc_count"], amount
    )


@contextmanager
def _errors_as_outage() -> Iterator[None]:
    """A refused request, as for a wrong password, is an outage too, so its events are retried."""
    try:
        yield
    except TransportError as error:
        raise _outage(f"{type(error).__name__}: {error.error}") from None


def _outage(cause: str) -> Unavailable:
    log.warning("OpenSearch: %s", cause)
    return Unavailable("the index is unavailable; try again later")
