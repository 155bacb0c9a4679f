"""Prints a user's history on one screen."""

from collections.abc import Iterator, Sequence

from windfall.api.activity.v1.activity_pb2 import ActivityQuota, Redemption, SkuOrder, SkuOrderState
from windfall.api.activity.v1.lottery_pb2 import LotteryEntry, LotteryState
from windfall.api.admin.v1.admin_pb2 import Footprint
from windfall.api.award.v1 import award_pb2
from windfall.api.credit.v1.credit_pb2 import OPERATION_EXPIRE, Entry, Price
from windfall.api.errors.v1.errors_pb2 import REASON_INSUFFICIENT_CREDIT
from windfall.api.rebate.v1.rebate_pb2 import RebateOrder, Reward, RewardState, TaskProgress
from windfall.api.strategy.v1 import strategy_pb2
from windfall.cli.output import all_money, counted, enum_word, moment, money, out, print_table, printable
from windfall.cli.user.history import DrawDetails, UserHistory
from windfall.values.win_ids import REWARDED

Row = Sequence[object]


def show(history: UserHistory) -> None:
    balances = ", ".join(money(each.balance, each.unit) for each in history.balances) or "no credit"
    subject = f"request {history.request_id}" if history.request_id else balances
    out.print(printable(f"{history.user_id}: {subject}"), style="bold")
    if history.request_id and not history.footprints:
        out.print("Nothing is on record: it never arrived, or was refused before it changed anything.")
    for soon in (each for each in history.balances if each.HasField("next_expiry")):
        amount, time = money(soon.next_expiry.amount, soon.unit), moment(soon.next_expiry.expire_time)
        out.print(f"{amount} will expire at {time}.")
    if frozen := history.frozen:
        since, by = moment(frozen.freeze_time), frozen.actor or "someone"
        out.print(printable(f"Frozen since {since}, by {by}: {frozen.reason}"), style="red")
    if history.blacklists is None:
        out.print("The blacklists could not be read, so this user may be on one.", style="yellow")
    for entry in history.blacklists or ():
        since = moment(entry.create_time)
        out.print(printable(f"Blacklisted on the strategy {entry.strategy_id}, since {since}."), style="red")
    tables: list[tuple[Sequence[str], Sequence[Row]]] = [
        (["call", "origin", "state", "time", "id"], list(map(_request_row, history.footprints))),
        (["activity", "draws left", "for today", "used", "state"], list(map(_quota_row, history.quotas))),
        (["behaviour", "day", "streak", "reported", "rewards"], list(map(_order_row, history.orders))),
        (["task", "progress", "state", "starts again"], list(map(_task_row, history.tasks))),
        (["SKU", "time", "draws", "price", "state", "id"], list(map(_sku_row, history.skus))),
        (
            ["item", "time", "quantity", "price", "state", "id"],
            list(map(_redemption_row, history.redemptions)),
        ),
        (["lottery", "tickets", "alias", "state", "won", "id"], list(map(_lottery_row, history.lotteries))),
        (
            ["draw", "time", "won", "why", "delivery", "ledger entry", "id"],
            list(map(_draw_row, history.draws)),
        ),
        (["undelivered win", "time", "won", "delivery", "id"], list(map(_win_row, history.undelivered))),
        (["other entries", "time", "amount", "balance", "for", "id"], list(map(_entry_row, history.entries))),
    ]
    for headings, rows in tables:
        if rows:
            out.print()
            print_table(headings, rows)


def _request_row(each: Footprint) -> Row:
    return each.rpc, each.origin, each.state, moment(each.create_time), each.ids[0] if each.ids else ""


def _quota_row(each: ActivityQuota) -> Row:
    quota = each.quota
    return each.activity_id, quota.total_left, quota.day_left, quota.total_used, each.why_shut or "open"


def _order_row(order: RebateOrder) -> Row:
    rewards = "; ".join(_reward(reward, order) for reward in order.rewards) or "none"
    day = f"{order.day}, made up" if order.made_up else order.day
    return order.behavior, day, order.streak or "", order.amount or "", rewards


def _task_row(task: TaskProgress) -> Row:
    resets = moment(task.reset_time) if task.HasField("reset_time") else "never"
    return (
        task.rebate.id,
        f"{task.progress:,} of {task.goal:,}",
        "completed" if task.completed else "begun",
        resets,
    )


def _reward(reward: Reward, order: RebateOrder) -> str:
    what = reward.sku.sku_id or reward.award.award_id or money(reward.credit.amount, reward.credit.unit)
    facts = [enum_word(RewardState, reward.state), reward.failure.message]
    for each in (each for each in order.takebacks if each.reward_id == reward.id):
        unit = each.unit or ("wins" if each.draw_id else "draws")
        recovered, short = (money(count, unit) for count in (each.recovered, each.shortfall))
        facts += [
            f"{recovered} reversed" if each.settled else "being reversed",
            f"{short} short" if each.shortfall else "",
        ]
    return f"{what} ({', '.join(filter(None, facts))})"


def _sku_row(order: SkuOrder) -> Row:
    cause = order.failure.message
    # Its message has amounts, but names their unit only if the price has several.
    if order.failure.reason == REASON_INSUFFICIENT_CREDIT and not order.extra_prices:
        cause = f"the balance was {money(int(order.failure.metadata['balance']), order.unit)}"
    if order.revoked_draws:
        refund = f", and {money(order.refunded, order.unit)} refunded" if order.refunded else ""
        cause = f"{counted(order.revoked_draws, 'draw')} taken back{refund}"
    state = ": ".join(filter(None, [enum_word(SkuOrderState, order.state), cause]))
    return (
        order.sku_id,
        moment(order.create_time),
        order.draws,
        order.price and all_money([Price(unit=order.unit, amount=order.price), *order.extra_prices]),
        state,
        order.id,
    )


def _redemption_row(each: Redemption) -> Row:
    returned = f"{each.returned_quantity} given back" if each.returned_quantity else ""
    state = ": ".join(filter(None, [enum_word(SkuOrderState, each.state), each.failure.message, returned]))
    return each.item_id, moment(each.create_time), each.quantity, all_money(each.prices), state, each.id


def _lottery_row(each: LotteryEntry) -> Row:
    entrant, winner, state = each.entrant, each.winner, enum_word(LotteryState, each.state)
    won = f"{winner.tier_id}, but was replaced" if winner.replaced_number else winner.tier_id
    return entrant.lottery_id, entrant.tickets, entrant.alias, state, won, winner.draw_id


def _draw_row(details: DrawDetails) -> Row:
    draw, result = details.draw, details.draw.result
    name, time = f"{draw.activity_id} #{result.draw_number}", moment(draw.draw_time)
    if not draw.finished:
        return name, time, "", "not finished yet", "", "", result.draw_id
    won = f"{result.award_id}, {money(result.amount, result.unit)}" if result.amount else result.award_id
    owed = result.amount or (details.win and details.win.amount)
    entry = details.entry.id if details.entry else "on its way" if owed else ""
    return name, time, won, "; ".join(_why(draw.decision)), _delivery(details.win), entry, result.draw_id


def _win_row(win: award_pb2.Win) -> Row:
    how = f"bought as {win.prize_id}" if win.prize_id else "given by hand"
    if win.draw_id.startswith(REWARDED):
        how = f"earned by {win.prize_id}"
    name = f"{win.activity_id} #{win.draw_number}" if win.activity_id else how
    return name, moment(win.draw_time), win.award_id, _delivery(win), win.draw_id


def _why(decision: strategy_pb2.Decision) -> Iterator[str]:
    picker = enum_word(strategy_pb2.Picker, decision.picker)
    was_rejected = decision.failed_rules or decision.over_budget_award_ids
    yield f"{picker} picked {decision.candidate_prize_id}" if was_rejected else picker
    for rule in decision.failed_rules:
        if rule != "stock":
            yield "locked" if rule == "unlock" else f"failed {rule}"
    yield from (f"{award_id} sold out" for award_id in decision.sold_out_award_ids)
    yield from (f"{award_id} over budget" for award_id in decision.over_budget_award_ids)


def _delivery(win: award_pb2.Win | None) -> str:
    if win is None:
        return "not recorded yet"
    deadline = f"claim by {moment(win.claim_deadline_time)}" if win.HasField("claim_deadline_time") else ""
    notes = [
        "held" if win.held else deadline,
        win.last_error,
        win.tracking,
        f"{money(win.void.shortfall, win.unit)} short" if win.void.shortfall else "",
        "back in stock" if win.restocked else "",
    ]
    return ": ".join(filter(None, [enum_word(award_pb2.WinState, win.state), *notes]))


def _entry_row(entry: Entry) -> Row:
    amounts = money(entry.amount, entry.unit), money(entry.balance, entry.unit)
    kind = f"{entry.source.kind}, expired" if entry.operation == OPERATION_EXPIRE else entry.source.kind
    return kind, moment(entry.create_time), *amounts, entry.reason or entry.source.id, entry.id
