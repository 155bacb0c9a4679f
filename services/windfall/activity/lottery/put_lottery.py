"""PutLottery: check a definition, fill in its defaults, and store it with a seed and copies of its awards."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from windfall.activity.domain.lottery import LotteryRun, TierAward, wrong_state
from windfall.activity.lottery.catalog import spec_of
from windfall.activity.sku_orders.prices import parse_prices
from windfall.activity.tables import lotteries, lottery_runs, tier_awards
from windfall.api.activity.v1 import lottery_pb2 as pb
from windfall.api.award.v1.award_pb2 import Award
from windfall.errors import Outcome
from windfall.raffle.domain.lottery import CommittedTier
from windfall.raffle.published import without_display
from windfall.rpc import Fields
from windfall.rpc.segments import read_audience
from windfall.store import Tx
from windfall.store.catalog import PutDefinitionCommand, StoredDefinition
from windfall.values import MAX_AMOUNT
from windfall.values.lists import to_text
from windfall.values.prices import MAX_PRICES

MAX_TIERS = 20
MAX_PRIZES = 10_000  # all of which one transaction may store
MAX_TICKETS = 10_000
SECRET_BYTES = 32


class PutLotteryCommand(NamedTuple):
    put: PutDefinitionCommand[pb.Lottery]
    awards: Mapping[str, Award]  # by id. A dry run lacks those that are yet to be put.


def normalise_lottery(fields: Fields, units: Collection[str], default_zone: str) -> None:
    lottery: pb.Lottery = fields.message
    fields.short_id("id")
    fields.check_definition()
    _normalise_tiers(fields)
    parse_prices(fields.each("prices", max_items=MAX_PRICES), units, MAX_AMOUNT // MAX_TICKETS)
    lottery.max_tickets = fields.number("max_tickets", 1, MAX_TICKETS, default=1)
    lottery.timezone = fields.zone("timezone", default_zone)
    lottery.public_value_source = fields.text("public_value_source").strip()
    read_audience(fields)
    (begins, ends), draws_at = fields.window(), fields.time("draw_time")
    if begins is not None and draws_at is not None and draws_at <= begins:
        raise fields.invalid("draw_time", "must be later than begin_time")
    if ends is not None and draws_at is not None and draws_at < ends:
        raise fields.invalid("draw_time", "can't be before entries close")


def _normalise_tiers(fields: Fields) -> None:
    seen: set[str] = set()
    for tier in fields.each("tiers", min_items=1, max_items=MAX_TIERS):
        tier.message.id = tier.optional_id("id", tier.id("award_id"))
        tier.message.winners = tier.number("winners", 1, MAX_PRIZES, default=1)
        tier.check_display_fields()
        if tier.message.id in seen:
            raise tier.invalid("id", f"is {tier.message.id!r}, which another tier has")
        seen.add(tier.message.id)
    if (prizes := sum(tier.winners for tier in fields.message.tiers)) > MAX_PRIZES:
        raise fields.invalid("tiers", f"can have {MAX_PRIZES:,} winners in all, not {prizes:,}")


def put_lotteries(tx: Tx, commands: list[PutLotteryCommand]) -> list[Outcome[StoredDefinition[pb.Lottery]]]:
    keys = [(each.put.message.id,) for each in commands]
    tx.lock(lotteries.table, keys)
    tx.lock(lottery_runs, keys)
    return tx.each(commands, _put_lottery)


def _put_lottery(tx: Tx, command: PutLotteryCommand) -> StoredDefinition[pb.Lottery]:
    put, lottery = command.put, command.put.message
    before, run = tx.get(lotteries.table, (lottery.id,)), tx.get(lottery_runs, (lottery.id,))
    stored = lotteries.put(tx, put)
    if before and run:
        _refuse_late_changes(tx, run, lotteries.read(before).message, lottery)
    with tx.dry_run(discard=put.validate_only):
        if run is None:
            seed, alias_key = (tx.random.randbytes(SECRET_BYTES).hex() for _ in range(2))
            run = tx.add(lottery_runs, LotteryRun(lottery.id, tx.new_id(), seed, alias_key))
        tiers = [_commit_to(tier, command.awards.get(tier.award_id, Award())) for tier in lottery.tiers]
        if not run.terms_fixed:
            run = run._replace(tiers=to_text(tiers))
        copied = [_copy_award(tx, run, tier, command.awards.get(tier.award_id)) for tier in tiers]
        stored = lotteries.with_new_awards(tx, put, stored, set(filter(None, copied)))
        tx.put(lottery_runs, run.scheduled(spec_of(lottery)))
    return stored


def _refuse_late_changes(tx: Tx, run: LotteryRun, before: pb.Lottery, after: pb.Lottery) -> None:
    def refuse(why: str) -> Exception:
        return wrong_state(after.id, "change", run.shown_state(spec_of(before), tx.now), why)

    old, new = _terms(before), _terms(after)
    if run.terms_fixed and (changed := [name for name in old if old[name] != new[name]]):
        raise refuse(f"its {' and '.join(changed)} can't change, as it has had entries or has closed")
    if run.state != "open" and before.end_time != after.end_time:
        raise refuse("its entries have closed, so the time of that can't change")


def _terms(lottery: pb.Lottery) -> dict[str, object]:
    return {
        "tiers": [(tier.id, tier.award_id, tier.winners) for tier in lottery.tiers],
        "price": list(lottery.prices),
        "max_tickets": lottery.max_tickets,
        "public_value_source": lottery.public_value_source,
    }


def _commit_to(tier: pb.Tier, award: Award) -> CommittedTier:
    kind, credit = award.WhichOneof("terms") or "", award.credit
    return CommittedTier(
        tier.id, tier.winners, tier.award_id, kind, award.title, credit.unit, credit.min, credit.max
    )


def _copy_award(tx: Tx, run: LotteryRun, tier: CommittedTier, award: Award | None) -> str:
    """Returns the award's id if the copy has changed. One that breaks the lottery's promise is not copied,
    and nor is one whose tier has been drawn, as a repair rebuilds the wins' events from the copy."""
    if award is None or tier not in run.committed_tiers or tier.id in run.drawn_tier_ids:
        return ""
    copy = TierAward(run.lottery_id, tier.id, without_display(award).SerializeToString(deterministic=True))
    if tx.get(tier_awards, tier_awards.key_of(copy)) == copy:
        return ""
    tx.put(tier_awards, copy)
    return award.id
