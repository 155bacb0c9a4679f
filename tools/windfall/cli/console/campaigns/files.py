"""A campaign as a file to edit: as it is, with a form's changes, or as a copy."""

from typing import Annotated

from pydantic import Field

from windfall.cli.campaign.exporting import Export, export_definitions, parse_shift
from windfall.cli.campaign.exporting.definitions import Definitions, read_definitions
from windfall.cli.campaign.exporting.writing import yaml_text
from windfall.cli.campaign.model.scalars import Id
from windfall.cli.console.campaigns.conflicts import revisions_of
from windfall.cli.console.campaigns.form import Edit, make_edit
from windfall.cli.console.campaigns.wording import for_console
from windfall.cli.console.endpoints import Input, endpoint
from windfall.client import Client
from windfall.errors import InvalidArgument


class Opening(Input):
    campaign: Id


class Editing(Opening):
    edits: Annotated[list[Edit], Field(max_length=10_000)]


class Copying(Opening):
    rename: Id
    shift: str = ""


@endpoint("admin", "support")
def open_campaign(client: Client, asked: Opening) -> object:
    stored, exported = _export(client, asked.campaign)
    return _as_file(exported) | {"document": exported.document, "revisions": revisions_of(stored)}


@endpoint("admin")
def edit_campaign(client: Client, asked: Editing) -> object:
    """The edits are made to the campaign as it is now, so they leave others' changes alone."""
    _, exported = _export(client, asked.campaign)
    for edit in asked.edits:
        make_edit(exported.document, edit)
    return {"text": yaml_text(exported.document)}


@endpoint("admin")
def copy_campaign(client: Client, asked: Copying) -> object:
    """It only writes the copy's file, which is then previewed and applied like any other."""
    try:
        shift = parse_shift(asked.shift) if asked.shift else None
        stored, zone = read_definitions(client, asked.campaign), client.admin.get_caller().timezone
        return _as_file(export_definitions(client, stored, zone, rename=asked.rename, shift=shift))
    except InvalidArgument as error:
        field = {"--rename": "the new id", "--shift": "the move"}.get(error.metadata.get("field", ""))
        if not field:
            raise
        raise InvalidArgument(f"{field} {error.metadata['problem']}", field=field) from None


def _export(client: Client, campaign: str) -> tuple[Definitions, Export]:
    # A file only adds to a blacklist. Listing its users would put back any whom someone removes meanwhile.
    stored = read_definitions(client, campaign, with_blacklists=False)
    return stored, export_definitions(client, stored, client.admin.get_caller().timezone)


def _as_file(exported: Export) -> dict[str, object]:
    return {
        "text": exported.text,
        "notes": list(map(for_console, exported.warnings)),
        "problems": list(map(for_console, exported.problems)),
    }
