"""The form's view of a file. It names an item of a list by its id, which holds when others are added."""

from typing import Annotated, Any

from pydantic import Field

from windfall.cli.campaign.exporting.document import Document
from windfall.cli.campaign.problems import KeyPath
from windfall.cli.console.endpoints import Input
from windfall.errors import InvalidArgument
from windfall.values import DEFAULT_UNIT


class Edit(Input):
    # Such as ["strategies", "spring", "prizes", "lamp", "rate"].
    path: Annotated[list[str], Field(min_length=3, max_length=6)]
    value: Annotated[str, Field(max_length=100)]  # empty to leave the key out


def make_edit(document: Document, edit: Edit) -> None:
    *steps, key = edit.path
    holder: Any = document
    for step in steps:
        children = {_id_of(each): each for each in holder if isinstance(each, dict)} or holder
        holder = children.get(step) if isinstance(children, dict) else None
        if not isinstance(holder, dict | list):
            break
    if not isinstance(holder, dict):
        raise InvalidArgument(field=".".join(steps), problem="is not in the campaign any more")
    if value := edit.value.strip():
        holder[key] = value
    else:
        holder.pop(key, None)


def path_by_ids(root: Any, path: KeyPath) -> list[str]:
    """The path that an Edit would have. It ends at the first step that the file lacks."""
    steps: list[str] = []
    for step in path:
        try:
            root = root[step]
        except (LookupError, TypeError):
            return [*steps, str(step)]
        steps.append(_id_of(root) if isinstance(step, int) and isinstance(root, dict) else str(step))
    return steps


def _id_of(item: Document) -> str:
    """A prize's id defaults to its award's, and a budget goes by its unit."""
    return str(item.get("id") or item.get("award") or item.get("unit") or DEFAULT_UNIT)
