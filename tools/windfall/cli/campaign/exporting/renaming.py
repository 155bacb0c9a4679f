"""Giving a campaign, and all that it defines, new ids."""

import re
from collections.abc import Mapping

from windfall.api.activity.v1.activity_pb2 import ACTIVITY_STATE_CLOSED, ITEM_STATE_CLOSED
from windfall.api.rebate.v1.rebate_pb2 import REBATE_STATE_CLOSED
from windfall.cli.campaign.exporting.definitions import REFERENCES, STANDARD_UNITS, Definitions, Name, name_of
from windfall.errors import InvalidArgument
from windfall.settings import Settings
from windfall.values import id_problem


def new_id(id: str, old: str, new: str) -> str:
    """Only a whole word is replaced, so that the campaign `mar` leaves `market` readable."""
    renamed, count = re.subn(rf"(?<![A-Za-z0-9]){re.escape(old)}(?![A-Za-z0-9])", lambda _: new, id)
    return renamed if count else f"{new}-{id}"


def rename(definitions: Definitions, campaign: str, owners: Mapping[Name, str]) -> None:
    """Turn the definitions into those of a new campaign. `owners` holds the ids that the suite has."""
    _leave_out_suites_units(definitions)
    ids = _new_ids(definitions, campaign, owners)
    for message in definitions.messages():
        if name := name_of(message):
            message.id = ids[name]
        for field, value in message.ListFields():
            if (kind := REFERENCES.get(field.name)) and field.is_repeated:
                value[:] = [ids.get((kind, id), id) for id in value]
            elif kind:
                setattr(message, field.name, ids.get((kind, value), value))
    definitions.blacklists = {ids["strategy", id]: users for id, users in definitions.blacklists.items()}
    definitions.campaign = campaign
    for each in definitions.top_level():
        each.campaign = campaign
    _reopen(definitions)


def _leave_out_suites_units(definitions: Definitions) -> None:
    """A campaign may give rules to a unit of the suite's settings. Its copy shares that unit."""
    if definitions.units:
        shared = {*STANDARD_UNITS, *Settings().units}
        definitions.units = [unit for unit in definitions.units if unit.id not in shared]


def _new_ids(definitions: Definitions, campaign: str, owners: Mapping[Name, str]) -> dict[Name, str]:
    if campaign == definitions.campaign:
        raise _refusal("is the id that the campaign already has")
    ids = {(kind, id): new_id(id, definitions.campaign, campaign) for kind, id in definitions.names()}
    outside = set(definitions.outside_references())
    sources: dict[Name, str] = {}
    for (kind, old), new in ids.items():
        turns = f"would turn the {kind} {old!r} into {new!r}"
        if problem := id_problem(new):
            raise _refusal(f"{turns}, which {problem}")
        if (other := sources.setdefault((kind, new), old)) != old:
            raise _refusal(f"{turns}, and the {kind} {other!r} too")
        if (owner := owners.get((kind, new), campaign)) != campaign:
            raise _refusal(
                f"{turns}, which {f'the campaign {owner!r}' if owner else 'the suite'} already has"
            )
        if (kind, new) in outside:
            raise _refusal(f"{turns}, which the campaign already refers to")
    return ids


def _reopen(definitions: Definitions) -> None:
    """`windfall end` closed them, but their copies have yet to run. A draft stays a draft."""
    for activity in definitions.activities:
        if activity.state == ACTIVITY_STATE_CLOSED:
            activity.ClearField("state")
    for item in definitions.shop:
        if item.state == ITEM_STATE_CLOSED:
            item.ClearField("state")
    for rebate in definitions.rebates:
        if rebate.state == REBATE_STATE_CLOSED:
            rebate.ClearField("state")


def _refusal(problem: str) -> InvalidArgument:
    return InvalidArgument(field="--rename", problem=problem)
