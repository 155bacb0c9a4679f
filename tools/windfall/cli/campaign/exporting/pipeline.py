"""Exporting a campaign, step by step."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass

from windfall.api.rebate.v1.rebate_pb2 import REBATE_STATE_CLOSED
from windfall.cli.campaign.exporting import notes, renaming
from windfall.cli.campaign.exporting.comparing import find_losses
from windfall.cli.campaign.exporting.defaults import clear_defaults
from windfall.cli.campaign.exporting.definitions import Definitions, Name, read_definitions, read_owners
from windfall.cli.campaign.exporting.document import Document, to_document
from windfall.cli.campaign.exporting.shifting import Shift, shift_dates
from windfall.cli.campaign.exporting.writing import json_text, yaml_text
from windfall.cli.output import command_zone
from windfall.client import Client
from windfall.errors import InvalidArgument
from windfall.values import id_problem


@dataclass(frozen=True)
class Export:
    text: str
    warnings: list[str]
    problems: list[str]  # where the text is not the campaign, or can't be applied as it is
    document: Document  # the text's keys and values


def export(
    client: Client,
    campaign: str,
    *,
    rename: str | None = None,
    shift: Shift | None = None,
    as_json: bool = False,
) -> Export:
    """Write a campaign as a file, or as a copy with new ids or dates. It changes nothing."""
    for field, id in (("CAMPAIGN", campaign), ("--rename", rename)):
        if id is not None and (problem := id_problem(id)):
            raise InvalidArgument(field=field, problem=problem)
    stored = read_definitions(client, campaign)
    return export_definitions(client, stored, command_zone().key, rename=rename, shift=shift, as_json=as_json)


def export_definitions(
    client: Client,
    stored: Definitions,
    zone: str,
    *,
    rename: str | None = None,
    shift: Shift | None = None,
    as_json: bool = False,
) -> Export:
    """`zone` is for the times of which the suite keeps none."""
    original = deepcopy(stored)
    owners = read_owners(client) if rename or original.outside_references() else {}
    problems = _leave_out_users_rains(original)
    for each in original.top_level():
        clear_defaults(each)

    wanted = deepcopy(original)
    warnings = list(notes.borrowed_notes(original, owners))
    if shift:
        shift_dates(wanted, shift, zone)
    if rename:
        renaming.rename(wanted, rename, owners)
        warnings += notes.copy_notes(original, wanted, owners)
    else:
        warnings += [*notes.running_notes(client, original), *notes.moved_rain_notes(original, wanted)]

    document = to_document(wanted, zone)
    text = (json_text if as_json else yaml_text)(document)
    problems += [*_withdrawn_skus(wanted, owners), *find_losses(wanted, text)]
    return Export(text, warnings, problems, document)


def _leave_out_users_rains(definitions: Definitions) -> list[str]:
    problems = [
        f"the rain {rain.id} is left out: the user {rain.funder_id} paid for it, and in a file a company must"
        for rain in definitions.rains
        if rain.funder_id
    ]
    definitions.rains = [rain for rain in definitions.rains if not rain.funder_id]
    return problems


def _withdrawn_skus(definitions: Definitions, owners: Mapping[Name, str]) -> Iterator[str]:
    missing = {
        id for kind, id in definitions.outside_references() if kind == "SKU" and (kind, id) not in owners
    }
    for rebate in definitions.rebates:
        if rebate.state != REBATE_STATE_CLOSED:
            for sku in sorted(missing.intersection(reward.sku.sku_id for reward in rebate.rewards)):
                yield (
                    f"the rebate {rebate.id} gives the SKU {sku}, which no activity has any more; "
                    "remove that reward, or give the rebate `state: closed`"
                )
