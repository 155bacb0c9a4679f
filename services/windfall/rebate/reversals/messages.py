"""Makes the protobuf message that describes a takeback."""

from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.rebate.domain.reversals import Takeback


def takeback_message(takeback: Takeback) -> pb.Takeback:
    return pb.Takeback(
        id=takeback.id,
        reward_id=takeback.reward_id,
        unit=takeback.unit,
        sku_id=takeback.sku_id,
        settled=takeback.tried_at is None,
        recovered=takeback.recovered,
        shortfall=takeback.shortfall,
        draw_id=takeback.win_id,
    )
