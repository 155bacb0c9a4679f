"""A draw order as protos: the request that rolls it, its events, and its replies."""

import asyncio
import lzma
from collections.abc import Iterator

from windfall.activity.domain.draws import DrawOrder
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.api.activity.v1.events_pb2 import DrawFinished
from windfall.api.award.v1 import award_pb2
from windfall.api.strategy.v1.strategy_pb2 import PICKER_BLACKLIST, Roll, RollRequest, RollResponse
from windfall.rpc import timestamp
from windfall.values.sizes import MIB

MAX_PLAIN_RESULTS_BYTES = 4 * MIB  # MySQL's column holds 16 MiB
_XZ_MAGIC = b"\xfd7zXZ"  # no RollResponse starts with this

_AWARD_KINDS: dict[str | None, award_pb2.AwardKind.ValueType] = {
    field.name: award_pb2.AwardKind.Value(f"AWARD_KIND_{field.name.upper()}")
    for field in award_pb2.Award.DESCRIPTOR.oneofs_by_name["terms"].fields
}


def roll_request(orders: list[DrawOrder], rule_state: bytes) -> RollRequest:
    """For one user's consecutive orders, which were made under the same version on the same day."""
    order = orders[0]
    return RollRequest(
        strategy_id=order.strategy_id,
        version=order.version,
        activity_id=order.activity_id,
        user_id=order.user_id,
        draw_ids=[draw_id for each in orders for draw_id in each.draw_ids],
        first_draw_number=order.first_number,
        earlier_draws_today=order.earlier_today,
        rule_state=rule_state,
        day=order.day,
        budget_campaign=order.campaign if order.budgeted else "",
    )


async def pack_results(results: RollResponse) -> bytes:
    """Results are large only if each decision names the same hundreds of awards, which compresses well."""
    plain = results.SerializeToString()
    if len(plain) <= MAX_PLAIN_RESULTS_BYTES:
        return plain
    return await asyncio.to_thread(lzma.compress, plain, preset=1)


def unpack_results(packed: bytes) -> RollResponse:
    return RollResponse.FromString(lzma.decompress(packed) if packed.startswith(_XZ_MAGIC) else packed)


def results_of(order: DrawOrder) -> RollResponse:
    """It has no rolls while the order is unfinished."""
    return unpack_results(order.results)


def draw_finished_events(order: DrawOrder, results: RollResponse) -> Iterator[DrawFinished]:
    draw_time = timestamp(order.created_at)
    for index, roll in enumerate(results.rolls):
        yield DrawFinished(
            draw_id=order.draw_id(index),
            user_id=order.user_id,
            activity_id=order.activity_id,
            campaign=order.campaign,
            draw_number=order.first_number + index,
            prize_id=roll.prize_id,
            award=roll.award,
            unit=roll.unit,
            amount=roll.amount,
            draw_time=draw_time,
            strategy_id=order.strategy_id,
            strategy_version=order.version,
            segment=order.segment,
            blacklisted=roll.decision.picker == PICKER_BLACKLIST,
        )


def draw_response(order: DrawOrder, replayed: bool) -> pb.DrawResponse:
    results = [_result_message(order, index, roll) for index, roll in enumerate(results_of(order).rolls)]
    return pb.DrawResponse(results=results, replayed=replayed)


def draw_record_messages(order: DrawOrder) -> list[pb.DrawRecord]:
    records = [
        pb.DrawRecord(
            result=pb.DrawResult(draw_id=order.draw_id(index), draw_number=order.first_number + index),
            finished=order.state == "finished",
            user_id=order.user_id,
            activity_id=order.activity_id,
            origin=order.origin,
            request_id=order.request_id,
            strategy_id=order.strategy_id,
            strategy_version=order.version,
            day=order.day,
            segment=order.segment,
            draw_time=timestamp(order.created_at),
        )
        for index in range(order.draws)
    ]
    for index, roll in enumerate(results_of(order).rolls):
        records[index].result.CopyFrom(_result_message(order, index, roll))
        records[index].decision.CopyFrom(roll.decision)
    return records


def _result_message(order: DrawOrder, index: int, roll: Roll) -> pb.DrawResult:
    award = roll.award
    return pb.DrawResult(
        draw_id=order.draw_id(index),
        draw_number=order.first_number + index,
        prize_id=roll.prize_id,
        award_id=award.id,
        kind=_AWARD_KINDS[award.WhichOneof("terms")],
        title=award.title,
        unit=roll.unit,
        amount=roll.amount,
    )
