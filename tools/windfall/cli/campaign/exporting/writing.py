"""Writing a document as the YAML that a person would: short things on one line, and few quotes."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from windfall.cli.campaign.exporting.document import Document
from windfall.cli.campaign.source import WIDE_PUNCTUATION
from windfall.cli.output import to_json

WIDTH = 110

# What JSON leaves as it is, but YAML refuses or takes for a line break.
_NEEDS_ESCAPE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_SYNTAX = re.compile(r"""^[-?:,\[\]{}#&*!|>'"%@` ]|: | #|[: ]$""")
_FLOW_SYNTAX = re.compile(rf"[,\[\]{{}}?{WIDE_PUNCTUATION}]")
# PyYAML reads these as text, but other tools don't.
_TYPED_ELSEWHERE = re.compile(r"[yYnN]|0o\d+|[+-]?[\d_]*\.?\d+\.?([eE][+-]?\d+)?")
_RESOLVER: Any = yaml.resolver.Resolver()


def json_text(document: Document) -> str:
    """It is YAML too, so it can be applied."""
    return _escaped(to_json(document)) + "\n"


def yaml_text(document: Document) -> str:
    sections = ("\n".join(_entry(key, value, "")) for key, value in document.items())
    return "\n\n".join(sections) + "\n"


def _entry(key: str, value: Any, indent: str) -> Iterator[str]:
    head, inner = f"{indent}{_scalar(key)}:", f"{indent}  "
    if isinstance(value, str) and _suits_literal_block(value):
        yield head + (" |" if value.endswith("\n") else " |-")
        yield from (line and inner + line for line in value.splitlines())
    elif not isinstance(value, dict | list):
        yield f"{head} {_scalar(value)}"
    elif not _is_table(value) and (line := _one_line(head, value)):
        yield line
    elif isinstance(value, dict):
        yield head
        yield from _entries(value, inner)
    else:
        yield head
        for item in value:
            yield from _item(item, inner)


def _entries(mapping: Document, indent: str) -> Iterator[str]:
    for key, value in mapping.items():
        yield from _entry(key, value, indent)


def _item(item: Any, indent: str) -> Iterator[str]:
    if not isinstance(item, dict):
        yield f"{indent}- {_flow(item)}"
    elif not any(map(_is_table, item.values())) and (line := _one_line(f"{indent}-", item)):
        yield line
    else:
        first, *rest = _entries(item, f"{indent}  ")
        yield f"{indent}- {first.lstrip(' ')}"
        yield from rest


def _is_table(value: Any) -> bool:
    """A list of mappings has a line for each, however short they are."""
    return isinstance(value, list) and isinstance(value[0], dict)


def _one_line(head: str, value: Any) -> str | None:
    line = f"{head} {_flow(value)}"
    return line if not value or (len(line) <= WIDTH and "\\n" not in line) else None


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    return _quoted(value) if isinstance(value, str) and _FLOW_SYNTAX.search(value) else _scalar(value)


def _scalar(value: Any) -> str:
    return value if isinstance(value, str) and _is_plain(value) else _quoted(value)


def _is_plain(text: str) -> bool:
    return (
        text.isprintable()
        and not (_SYNTAX.search(text) or _TYPED_ELSEWHERE.fullmatch(text))
        and _RESOLVER.resolve(yaml.ScalarNode, text, (True, False)) == _RESOLVER.DEFAULT_SCALAR_TAG
    )


def _suits_literal_block(text: str) -> bool:
    lines = text.removesuffix("\n").split("\n")
    return (
        "\n" in text
        and bool(lines[0][:1].strip() and lines[-1])
        and all(line.isprintable() and not line.endswith(" ") for line in lines)
    )


def _quoted(value: Any) -> str:
    return _escaped(json.dumps(value, ensure_ascii=False))


def _escaped(json_text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", json_text)
