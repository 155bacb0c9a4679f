"""Loading and checking a campaign file, and rewording pydantic's errors for its author."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from windfall.cli.campaign import checks
from windfall.cli.campaign.model.base import FileModel
from windfall.cli.campaign.model.campaign import Campaign
from windfall.cli.campaign.problems import KeyPath, Violation, closest, did_you_mean
from windfall.cli.campaign.source import Source, read_source, typing_hint

CAUSES = {
    "missing": "is required",
    "value_error": "{error}",
    "literal_error": "must be {expected}",
    "string_type": "must be text; put text that starts with {{ or [ in quotes",
    "string_too_long": "has more than {max_length:,} characters",
    "list_type": "must be a list: [a, b], or lines that start with a dash and a space",
    "dict_type": "must be a mapping of key: value",
    "too_short": "needs at least {min_length} item",
    "too_long": "has more than {max_length:,} items",
    "greater_than_equal": "must be at least {ge:,}",
    "less_than_equal": "must be at most {le:,}",
}


def load(path: Path | str) -> Campaign:
    """Read a campaign file, and check all that needs no suite. Raises CampaignError."""
    return load_source(read_source(Path(path)))


def load_source(source: Source) -> Campaign:
    try:
        campaign = Campaign.model_validate(source.root)
    except ValidationError as error:
        raise source.error(_violations(error.errors())) from None
    campaign._source = source
    source.raise_if_any(checks.check_consistency(campaign))
    source.raise_if_any(checks.check_plans(campaign))
    return campaign


def _violations(errors: list[ErrorDetails]) -> Iterator[Violation]:
    unknown = [error["loc"] for error in errors if error["type"] == "extra_forbidden"]
    misspelt = {(*path[:-1], closest(str(path[-1]), allowed_keys(path[:-1]))) for path in unknown}
    for error in errors:
        if not (error["type"] == "missing" and error["loc"] in misspelt):  # it is reported as unknown
            yield error["loc"], _cause(error)


def _cause(error: ErrorDetails) -> str:
    path, kind = error["loc"], error["type"]
    if kind == "extra_forbidden":
        return _unknown_key_cause(str(path[-1]), error["input"], allowed_keys(path[:-1]))
    if kind == "model_type":
        keys = allowed_keys(path)
        hint = typing_hint(error["input"]) if isinstance(error["input"], str) else ""
        return f"must be a mapping, with keys from {', '.join(keys)}{hint}" if keys else "must be {}"
    return CAUSES[kind].format_map(error.get("ctx", {})) if kind in CAUSES else error["msg"]


def _unknown_key_cause(key: str, value: object, known: list[str]) -> str:
    if value == "" and re.fullmatch(r"[\d.]+ ?[%％]?", key):
        return "inside { } a comma ends the value; write 1000 for 1,000, and 0.03 for 0,03"
    if value == "" and ":" in key:
        return "a colon needs a space after it"
    hint = typing_hint(key) or did_you_mean(key, known)
    if value == "":
        hint = f"; inside {{ }}, text with a comma needs quotes{hint}"
    return f"unknown key{hint or '; the keys here are ' + (', '.join(known) or 'none')}"


def allowed_keys(path: KeyPath) -> list[str]:
    """The keys that the mapping at this path can have."""
    model: type[FileModel] = Campaign
    for step in path:
        if isinstance(step, str):
            model = next(_models_in(model.model_fields[model.field_names()[step]].annotation))
    return list(model.field_names())


def _models_in(annotation: object) -> Iterator[type[FileModel]]:
    if isinstance(annotation, type) and issubclass(annotation, FileModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
