"""All that is needed to check a user's draws: their records, and the versions that rolled them."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from google.protobuf.json_format import ParseDict, ParseError

from windfall.api.activity.v1.activity_pb2 import DrawRecord
from windfall.api.strategy.v1.strategy_pb2 import Version
from windfall.cli.output import to_json
from windfall.cli.verify.lottery import LotteryProof
from windfall.client import Client
from windfall.errors import InvalidArgument
from windfall.values import MAX_BATCH


@dataclass(frozen=True)
class Proof:
    versions: list[Version]
    draws: list[DrawRecord]

    @classmethod
    def fetch(cls, client: Client, user_id: str, activity_id: str) -> Self:
        draws = list(
            client.activity.list_draws(user_id=user_id, activity_id=activity_id, page_size=MAX_BATCH)
        )
        keys = sorted({(draw.strategy_id, draw.strategy_version) for draw in draws})
        versions = [client.strategy.get_version(strategy_id=id, version=n).version for id, n in keys]
        return cls(versions, draws[::-1])

    @classmethod
    def read(cls, path: Path) -> Self | LotteryProof:
        try:
            saved = json.loads(path.read_bytes())
            if "lottery" in saved:
                return LotteryProof.parse(saved)
            return cls(
                [ParseDict(each, Version(), ignore_unknown_fields=True) for each in saved["versions"]],
                [ParseDict(each, DrawRecord(), ignore_unknown_fields=True) for each in saved["draws"]],
            )
        except (ValueError, LookupError, TypeError, ParseError) as error:
            raise InvalidArgument(
                field=str(path), problem=f"is not a proof that --save wrote: {error}"
            ) from None

    def write(self, path: Path) -> None:
        path.write_text(to_json({"versions": self.versions, "draws": self.draws}), encoding="utf-8")
