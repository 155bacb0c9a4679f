"""Parsing which version a request names, and building the Version message."""

from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.rpc import Fields, timestamp
from windfall.strategy.domain.versions import commitment
from windfall.strategy.tables import RevealRow, VersionRow
from windfall.values import MAX_INT64


def parse_version_key(fields: Fields) -> tuple[str, int]:
    return fields.id("strategy_id"), fields.number("version", 1, MAX_INT64)


def version_message(row: VersionRow, reveal: RevealRow | None) -> pb.Version:
    return pb.Version(
        strategy_id=row.strategy_id,
        version=row.version,
        commitment=commitment(row.seed),
        seed=row.seed.hex() if reveal else "",
        create_time=timestamp(row.created_at),
        retire_time=timestamp(row.retired_at),
        reveal_time=timestamp(reveal.created_at if reveal else None),
    )
