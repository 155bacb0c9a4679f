"""PutRebate: checks the definition, stores it, and updates its behaviour's index of open rules."""

from collections.abc import Collection

from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.errors import Outcome
from windfall.rebate.domain.caps import MAX_CAPS
from windfall.rebate.domain.rules import MAX_REWARDS_PER_RULE, OpenRuleIndex
from windfall.rebate.rewards.lookup import PERIODS
from windfall.rebate.tables import open_rule_indexes, rebates
from windfall.rpc import Fields
from windfall.rpc.expiry import normalise_expiry
from windfall.runtime import App
from windfall.store import Tx
from windfall.store.catalog import PutDefinitionCommand, StoredDefinition
from windfall.values import MAX_AMOUNT

_STATES = {state: state or pb.REBATE_STATE_OPEN for state in pb.RebateState.values()}
MAX_STREAK = 100_000
DEFAULT_MAX_SKUS = 10


def normalise_rebate(rebate: Fields, units: Collection[str], zone: str) -> None:
    """Checks the rebate, and fills in its defaults."""
    rebate.id("id")
    rebate.optional_id("campaign")
    rebate.check_display_fields()
    rebate.id("behavior")
    rebate.message.state = rebate.choice("state", _STATES)
    rebate.number("min_amount", 0, MAX_AMOUNT)
    begins, ends = rebate.time("begin_time"), rebate.time("end_time")
    if begins is not None and ends is not None and ends <= begins:
        raise rebate.invalid("end_time", "must be after begin_time")
    rewards = rebate.each("rewards", min_items=1, max_items=MAX_REWARDS_PER_RULE)
    if sum(_normalise_reward(reward, units, zone) for reward in rewards) > MAX_REWARDS_PER_RULE:
        raise rebate.invalid("rewards", f"can come to more than {MAX_REWARDS_PER_RULE}; lower a SKU's max")
    for cap in rebate.each("caps", max_items=MAX_CAPS):
        cap.choice("period", PERIODS)
        if cap.has("credit"):
            _normalise_credit(cap.nested("credit"), units)
            if (unit := cap.message.credit.unit) not in (each.message.credit.unit for each in rewards):
                raise cap.invalid("credit.unit", f"is {unit}, which none of the rewards is in")
        else:
            cap.amount("times")


def _normalise_reward(reward: Fields, units: Collection[str], zone: str) -> int:
    """Returns the largest number of reward rows that it can produce."""
    if is_sku := reward.has("sku"):
        reward.nested("sku").id("sku_id")
    elif reward.has("credit"):
        _normalise_credit(reward.nested("credit"), units)
    else:
        raise reward.invalid("kind", "is required: credit or sku")
    if is_sku and reward.has("expiry"):
        raise reward.invalid("expiry", "is for a reward of credit")
    normalise_expiry(reward, zone)
    if reward.has("streak"):
        reward.nested("streak").number(reward.message.streak.WhichOneof("when") or "at", 1, MAX_STREAK)
    if reward.number("per_amount", 0, MAX_AMOUNT):
        reward.message.max = reward.number("max", 1, MAX_AMOUNT, default=DEFAULT_MAX_SKUS if is_sku else 0)
    elif reward.message.max:
        raise reward.invalid("max", "is for a reward in proportion to the amount")
    return int(reward.message.max or 1) if is_sku else 1


def _normalise_credit(credit: Fields, units: Collection[str]) -> None:
    credit.amount()
    credit.message.unit = credit.unit(units)


async def require_skus(app: App, rebate: pb.Rebate) -> None:
    if rebate.state == pb.REBATE_STATE_CLOSED:  # it must be possible to close one whose SKU was withdrawn
        return
    for sku_id in dict.fromkeys(each.sku.sku_id for each in rebate.rewards if each.HasField("sku")):
        await app.peers.activity.get_sku(sku_id=sku_id)


def put_rebates(
    tx: Tx, puts: list[PutDefinitionCommand[pb.Rebate]]
) -> list[Outcome[StoredDefinition[pb.Rebate]]]:
    tx.lock(rebates.table, ((each.message.id,) for each in puts))
    return tx.each(puts, _put_rebate)


def _put_rebate(tx: Tx, put: PutDefinitionCommand[pb.Rebate]) -> StoredDefinition[pb.Rebate]:
    rebate, before = put.message, tx.get(rebates.table, (put.message.id,))
    stored = rebates.put(tx, put)
    with tx.dry_run(discard=put.validate_only):
        if before:
            tx.put(
                open_rule_indexes, _lock_index(tx, rebates.read(before).message.behavior).without(rebate.id)
            )
        index = _lock_index(tx, rebate.behavior)
        if rebate.state == pb.REBATE_STATE_OPEN:
            tx.put(open_rule_indexes, index.including(rebate.id))
    return stored


def _lock_index(tx: Tx, behavior: str) -> OpenRuleIndex:
    """A missing row is added rather than claimed, so that a dry run leaves no row behind."""
    tx.lock(open_rule_indexes, [(behavior,)])
    return tx.get(open_rule_indexes, (behavior,)) or tx.add(open_rule_indexes, OpenRuleIndex(behavior))
