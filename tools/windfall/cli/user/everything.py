"""All that is held about one user, as they may ask to be given it."""

from typing import Any

from windfall.api.query.v1.query_pb2 import RECORD_KIND_SEND
from windfall.cli.commands.log import read_log
from windfall.cli.user.history import begun_tasks, hide_code
from windfall.client import Client
from windfall.values import MAX_BATCH


def everything_held(client: Client, user_id: str) -> dict[str, object]:
    """A part that can't be read fails the whole, as a partial answer would pass for a whole one."""
    theirs: dict[str, Any] = {"user_id": user_id, "page_size": MAX_BATCH}
    quotas = list(client.activity.list_quotas(**theirs))
    entries = list(client.credit.list_entries(**theirs))
    records = list(client.query.search_records(**theirs))
    # The ledger knows the packets that they paid for, even if an archive has dropped those from search.
    paid_for = (
        each.source.id
        for each in entries
        if (each.origin, each.source.kind) == ("windfall.redpacket", "packet")
    )
    sent = (each.packet_id for each in records if each.kind == RECORD_KIND_SEND)
    return {
        "user_id": user_id,
        "frozen": next(client.credit.list_frozen_users(**theirs), None),
        "blacklists": list(client.strategy.list_blacklist_entries(**theirs)),
        "balances": list(client.credit.list_balances(**theirs)),
        "entries": entries,
        "quotas": quotas,
        "skus": list(client.activity.list_sku_orders(**theirs)),
        "redemptions": list(client.activity.list_redemptions(**theirs)),
        "lotteries": list(client.activity.list_lottery_entries(**theirs)),
        "draws": [
            draw
            for each in quotas
            for draw in client.activity.list_draws(activity_id=each.activity_id, **theirs)
        ],
        "wins": list(map(hide_code, client.award.list_wins(**theirs))),
        "orders": list(client.rebate.list_rebate_orders(**theirs)),
        "tasks": begun_tasks(client, user_id),
        "packets": [
            client.redpacket.get_packet(packet_id=id).packet for id in dict.fromkeys([*sent, *paid_for])
        ],
        "search_records": records,
        "operator_log": list(read_log(client, **theirs)),
    }
