"""What to know before applying an exported file: the things that a suite holds and a file does not."""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime

from windfall.api.catalog.v1.catalog_pb2 import CHANGE_UNCHANGED
from windfall.api.rebate.v1.rebate_pb2 import REBATE_STATE_UNSPECIFIED, Rebate
from windfall.api.redpacket.v1 import redpacket_pb2
from windfall.cli.campaign.exporting.definitions import Definitions, Name
from windfall.cli.campaign.exporting.renaming import new_id
from windfall.cli.output import counted, enum_word, money
from windfall.client import Client
from windfall.errors import NotFound, PermissionDenied
from windfall.values import DAY, DEFAULT_UNIT, MAX_INT64, to_micros

_LIVE = (redpacket_pb2.PACKET_STATE_OPEN, redpacket_pb2.PACKET_STATE_NOT_STARTED)


def borrowed_notes(definitions: Definitions, owners: Mapping[Name, str]) -> Iterator[str]:
    for kind, id in definitions.outside_references():
        if (owner := owners.get((kind, id))) is not None:
            yield (
                f"the {kind} {id} belongs to {f'the campaign {owner}' if owner else 'no campaign'}, "
                "so the file only refers to it, and another suite must have it first"
            )


def running_notes(client: Client, definitions: Definitions) -> Iterator[str]:
    """For a file that keeps the campaign's ids."""
    for activity in definitions.activities:
        if client.activity.get_activity(activity_id=activity.id).HasField("pause"):
            yield f"the activity {activity.id} is paused, and a pause is not part of the file"
    for award in definitions.awards:
        if award.HasField("code") and (left := client.award.get_code_pool(award_id=award.id).codes_left):
            yield f"the award {award.id} has {counted(left, 'code')} left, and codes are not part of the file"
    for strategy in definitions.strategies:
        with suppress(PermissionDenied):  # support staff may export, but not try a Put
            if client.strategy.put_strategy(strategy=strategy, validate_only=True).change != CHANGE_UNCHANGED:
                yield (
                    f"an award of the strategy {strategy.id} has changed since its last version, "
                    "so applying the file makes a new version"
                )
    for item in definitions.shop:
        with suppress(PermissionDenied):
            if client.activity.put_item(item=item, validate_only=True).change != CHANGE_UNCHANGED:
                yield (
                    f"the award of the item {item.id} has changed since the item copied it, "
                    "so applying the file changes what buyers get"
                )
    for lottery in definitions.lotteries:
        if client.activity.get_lottery(lottery_id=lottery.id).status.terms_fixed:
            yield f"the lottery {lottery.id} is under way or over, and its entrants are not part of the file"
    for rain in definitions.rains:
        with suppress(NotFound):  # it is still being funded
            if (state := client.redpacket.get_packet(packet_id=rain.id).packet.state) not in _LIVE:
                yield (
                    f"the rain {rain.id} is {enum_word(redpacket_pb2.PacketState, state)}, which a file "
                    "can't say: this suite leaves it so, but another pays for it again, or refuses it if "
                    "it is past"
                )


def moved_rain_notes(original: Definitions, shifted: Definitions) -> Iterator[str]:
    for before, after in zip(original.rains, shifted.rains, strict=True):
        if before != after:
            yield f"the rain {before.id} is funded, so this suite refuses to move it; add --rename for a copy"


def copy_notes(original: Definitions, copy: Definitions, owners: Mapping[Name, str]) -> Iterator[str]:
    """For a file that has new ids."""
    if copy.campaign in owners.values():
        yield f"the campaign {copy.campaign} already exists, and applying the file changes it"
    declared = {unit.id for unit in copy.units}
    for unit in original.units:
        if new_id(unit.id, original.campaign, copy.campaign) not in declared:
            yield (
                f"the unit {unit.id} is the suite's own, so the copy doesn't declare it, "
                f"and it keeps the rules that {original.campaign} gave it"
            )
    for award in copy.awards:
        if award.HasField("code"):
            add = shlex.join(["windfall", "codes", award.id, "--add", "FILE"])
            yield f"codes are not copied, so once the file is applied, run `{add}`"
    for before, after in zip(original.rebates, copy.rebates, strict=True):
        if _both_pay(before, after):
            yield f"the rebate {before.id} is open, so it and {after.id} would both reward {after.behavior}"
    now = to_micros(datetime.now(UTC))
    for rain in copy.rains:
        begins = rain.begin_time.ToMicroseconds() or now
        if (rain.end_time.ToMicroseconds() or begins + DAY) <= now:
            yield f"the rain {rain.id} is past, so it can't be applied; move it with --shift, or remove it"
        elif not rain.HasField("begin_time"):
            total = money(rain.total, rain.unit or DEFAULT_UNIT)
            yield f"the rain {rain.id} has no `begins`, so its {total} can be grabbed once it is applied"


def _both_pay(*rebates: Rebate) -> bool:
    begins = max(each.begin_time.ToMicroseconds() for each in rebates)
    ends = min(each.end_time.ToMicroseconds() or MAX_INT64 for each in rebates)
    # Open is the default, so it has been cleared.
    return begins < ends and all(each.state == REBATE_STATE_UNSPECIFIED for each in rebates)
