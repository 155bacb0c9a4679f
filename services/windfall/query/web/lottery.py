"""What the public page shows of a lottery."""

from typing import Any

from google.protobuf.json_format import MessageToDict

from windfall.api.activity.v1.lottery_pb2 import LotteryState, LotteryWinner
from windfall.query.cache import briefly_cached
from windfall.query.domain.masks import mask_user_id
from windfall.query.domain.records import Record, RecordKind
from windfall.query.index.removals import find_removed
from windfall.runtime import App
from windfall.values import MAX_BATCH

_PUBLISHED = (
    "commitment",
    "rules_commitment",
    "entrants_digest",
    "public_value_source",
    "public_value",
    "seed",
)


@briefly_cached
async def read_public_lottery(app: App, lottery_id: str) -> dict[str, Any]:
    """Built field by field, so that no user's id is exposed by accident."""
    found = await app.peers.activity.get_lottery(lottery_id=lottery_id)
    lottery, status = found.lottery, found.status
    listed = app.peers.activity.list_lottery_winners(lottery_id=lottery_id, page_size=MAX_BATCH)
    winners = [each async for each in listed] if any(tier.drawn for tier in status.tiers) else []
    unnamed = await find_removed(app.store, list(map(_as_record, winners)))
    times = MessageToDict(lottery, preserving_proto_field_name=True)
    return {
        "title": lottery.title or lottery.id,
        "description": lottery.description,
        "state": LotteryState.Name(status.state).removeprefix("LOTTERY_STATE_").lower(),
        **{name: times.get(name) for name in ("begin_time", "end_time", "draw_time")},
        "close_time": status.close_time.ToJsonString() if status.HasField("close_time") else None,
        "entrant_count": status.entrant_count,
        "ticket_count": status.ticket_count,
        **{name: getattr(status, name) for name in _PUBLISHED},
        "tiers": [
            {
                "title": shown.title,
                "award": tier.award_title or tier.award_id,
                "unit": tier.unit,
                "prizes": tier.winners,
                "drawn": tier.drawn,
                "prizes_left": tier.prizes_left,
                "winners": [_winner(each, unnamed) for each in winners if each.tier_id == tier.id],
            }
            for shown, tier in zip(lottery.tiers, status.tiers, strict=False)
        ],
    }


def _as_record(winner: LotteryWinner) -> Record:
    return Record(winner.user_id, winner.draw_id, RecordKind.LOTTERY, winner.win_time.ToMicroseconds())


def _winner(winner: LotteryWinner, unnamed: set[str]) -> dict[str, Any]:
    """One who was erased, or whose win was voided, keeps only their alias, which the proof needs."""
    is_named = not (winner.replaced_number or winner.draw_id in unnamed)
    return {
        "user": mask_user_id(winner.user_id) if is_named else "",
        "alias": winner.alias,
        "amount": str(winner.amount),
        "replaced": bool(winner.replaced_number),
    }
