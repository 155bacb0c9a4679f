"""`windfall blacklist`."""

from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, StrategyId, Target
from windfall.cli.output import moment, out, print_json, print_table
from windfall.values import MAX_BATCH


def blacklist(
    strategy_id: StrategyId,
    target: Target,
    as_json: AsJson = False,
) -> None:
    """List the users on a strategy's blacklist, by id."""
    with connect(target) as client:
        entries = list(client.strategy.list_blacklist_entries(strategy_id=strategy_id, page_size=MAX_BATCH))
    if as_json:
        print_json(entries)
    elif entries:
        print_table(["user", "since"], [(each.user_id, moment(each.create_time)) for each in entries])
    else:
        out.print(f"Nobody is on the blacklist of {strategy_id}.")
