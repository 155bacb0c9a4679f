"""`windfall fund` and `windfall close`."""

from typing import Annotated

import typer

from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, Reason, RequestId, Target, Unit
from windfall.cli.output import money, out, print_json
from windfall.values import DEFAULT_UNIT, MAX_AMOUNT


def fund(
    company: Annotated[str, typer.Argument(help="The company's id.")],
    target: Target,
    amount: Annotated[int, typer.Option(min=0, max=MAX_AMOUNT, help="In the unit's smallest part.")] = 0,
    unit: Unit = DEFAULT_UNIT,
    reason: Reason = "",
    request_id: RequestId = "",
    as_json: AsJson = False,
) -> None:
    """Add credit to a company's account, which pays for rains. With no amount, show its balance."""
    with connect(target) as client:
        if amount:
            client.credit.grant(
                request_id=request_id, company_id=company, unit=unit, amount=amount, reason=reason
            )
        account = client.credit.get_balance(company_id=company, unit=unit)
    if as_json:
        print_json(account)
    else:
        out.print(f"{company} has {money(account.balance, unit)}.")


def close(
    packet_id: Annotated[str, typer.Argument(metavar="PACKET", help="A packet's id, or a rain's.")],
    target: Target,
    reason: Reason = "",
    as_json: AsJson = False,
) -> None:
    """End a packet or a rain now, and return the rest to its funder."""
    with connect(target) as client:
        packet = client.redpacket.close_packet(packet_id=packet_id, reason=reason).packet
    if as_json:
        print_json(packet)
    else:
        won, rest = (money(amount, packet.unit) for amount in (packet.grabbed_amount, packet.returned_amount))
        out.print(f"{packet_id} is closed: {packet.grabbed_count:,} won {won}, and {rest} goes back.")
