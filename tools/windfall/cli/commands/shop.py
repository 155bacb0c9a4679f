"""`windfall shop` and `windfall redeem`."""

from typing import Annotated

import typer

from windfall.api.activity.v1.activity_pb2 import ItemListing
from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, RequestId, Segments, Target
from windfall.cli.output import all_money, out, print_json, print_table
from windfall.values import MAX_BATCH
from windfall.values.win_ids import MAX_QUANTITY


def shop(
    target: Target,
    user: Annotated[str, typer.Option(help="Say what this user can buy.")] = "",
    campaign: Annotated[str, typer.Option(help="Only this campaign's items.")] = "",
    segments: Segments = None,
    as_json: AsJson = False,
) -> None:
    """List the shop's items, with their prices, what is left, and why one can't be bought."""
    with connect(target) as client:
        listed = list(
            client.activity.list_items(
                user_id=user, campaign=campaign, segments=segments or (), page_size=MAX_BATCH
            )
        )
    if as_json:
        print_json(listed)
    elif listed:
        print_table(["item", "title", "price", "left", "on sale", "can be bought"], map(_row, listed))
    else:
        out.print("The shop has no items.")


def redeem(
    item_id: Annotated[str, typer.Argument(metavar="ITEM", help="The item's id.")],
    user: Annotated[str, typer.Option(help="Who buys it.")],
    target: Target,
    quantity: Annotated[int, typer.Option(min=1, max=MAX_QUANTITY, help="How many.")] = 1,
    segments: Segments = None,
    request_id: RequestId = "",
    as_json: AsJson = False,
) -> None:
    """Buy an item for a user with their credit, as their app would."""
    with connect(target) as client:
        bought = client.activity.redeem(
            request_id=request_id, user_id=user, item_id=item_id, quantity=quantity, segments=segments or ()
        )
    if as_json:
        print_json(bought)
    else:
        paid = all_money(bought.paid)
        out.print(f"{user} paid {paid} for {quantity} of {item_id}. The order is {bought.order_id}.")


def _row(each: ItemListing) -> list[str]:
    counts = (
        f"{getattr(each, name):,}" if each.HasField(name) else "" for name in ("stock_left", "available")
    )
    answer = f"no: {each.refusal.message}" if each.HasField("refusal") else "yes"
    return [each.item.id, each.item.title or each.award.title, all_money(each.item.prices), *counts, answer]
