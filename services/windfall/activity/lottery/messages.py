"""Lotteries, their entrants and their winners as protos."""

from collections.abc import Mapping

from windfall.activity.domain.lottery import Entrant, Winner
from windfall.activity.domain.sku_orders import SkuOrder
from windfall.activity.lottery.catalog import StoredLottery
from windfall.activity.sku_orders.prices import price_messages
from windfall.activity.tables import lotteries, tier_awards
from windfall.api.activity.v1 import lottery_pb2 as pb
from windfall.api.activity.v1.events_pb2 import LotteryEntered, LotteryWon
from windfall.api.award.v1.award_pb2 import Award
from windfall.raffle.domain.lottery import places_by_tier, seed_commitment
from windfall.rpc import timestamp
from windfall.store import View
from windfall.values import Micros


def state_number(lottery: StoredLottery, now: Micros) -> pb.LotteryState.ValueType:
    return pb.LotteryState.Value(f"LOTTERY_STATE_{lottery.run.shown_state(lottery.spec, now).upper()}")


def status_message(lottery: StoredLottery, now: Micros, given_up: Mapping[str, int]) -> pb.LotteryStatus:
    """`given_up` counts, by tier, the absent winners whom nobody was left to replace."""
    spec, run = lottery
    tiers, drawn = run.committed_tiers, run.drawn_tier_ids
    left = {
        id: len(range(max(places.start, run.entrant_count), places.stop)) + given_up.get(id, 0)
        for id, places in places_by_tier(tiers).items()
        if id in drawn
    }
    return pb.LotteryStatus(
        lottery_id=spec.id,
        state=state_number(lottery, now),
        commitment=seed_commitment(run.seed),
        rules_commitment=run.rules_commitment(spec),
        terms_fixed=run.terms_fixed,
        tiers=[
            pb.TierStatus(**tier._asdict(), drawn=tier.id in drawn, prizes_left=left.get(tier.id, 0))
            for tier in tiers
        ],
        public_value_source=spec.public_value_source,
        close_time=timestamp(run.closed_at),
        entrants_digest=run.entrants_digest,
        entrant_count=run.entrant_count,
        ticket_count=run.ticket_count,
        public_value=run.public_value,
        seed=run.seed if run.state == "drawn" else "",
        replaced_count=run.replacements,
    )


def entrant_message(entrant: Entrant, viewer: str = "") -> pb.Entrant:
    """`viewer` is set for a user's token, which sees no other user's id."""
    return pb.Entrant(
        lottery_id=entrant.lottery_id,
        user_id=entrant.user_id if viewer in ("", entrant.user_id) else "",
        alias=entrant.alias,
        tickets=entrant.tickets,
    )


def winner_message(winner: Winner, viewer: str = "") -> pb.LotteryWinner:
    is_named = viewer in ("", winner.user_id)
    return pb.LotteryWinner(
        place=winner.place,
        tier_id=winner.tier_id,
        user_id=winner.user_id if is_named else "",
        alias=winner.alias,
        draw_id=winner.draw_id if is_named else "",
        amount=winner.amount,
        win_time=timestamp(winner.created_at),
        replaced_number=winner.replacement,
    )


def lottery_entered_event(order: SkuOrder) -> LotteryEntered:
    return LotteryEntered(
        order_id=order.id,
        user_id=order.user_id,
        lottery_id=order.sku_id.strip(),
        campaign=order.campaign,
        tickets=order.quantity,
        prices=price_messages(order.prices),
        enter_time=timestamp(order.created_at),
    )


def lottery_won_event(catalog: View, winner: Winner) -> LotteryWon:
    award = Award.FromString(catalog.one(tier_awards, (winner.lottery_id, winner.tier_id)).body)
    return LotteryWon(
        draw_id=winner.draw_id,
        user_id=winner.user_id,
        lottery_id=winner.lottery_id,
        tier_id=winner.tier_id,
        campaign=catalog.one(lotteries.table, (winner.lottery_id,)).campaign,
        award=award,
        unit=award.credit.unit,
        amount=winner.amount,
        win_time=timestamp(winner.created_at),
    )
