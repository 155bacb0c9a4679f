"""YAML as mappings, lists and text that remember their lines.

YAML's own typing would turn `007` into 7, `no` into false and `0.03` into a float, so the tree is built
from the parser's events and every scalar stays text. The model then says what each should be.
"""

from collections.abc import Iterator
from typing import NoReturn, TypeAlias

import yaml

MAX_BYTES = 4 << 20  # enough for a blacklist of 100,000 users
MAX_DEPTH = 20
PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # libyaml is absent from some builds

YamlValue: TypeAlias = "str | YamlMapping | YamlList"


class YamlMapping(dict[str, YamlValue]):
    lines: dict[str | int, int]


class YamlList(list[YamlValue]):
    lines: dict[str | int, int]


class YamlRefused(Exception):
    """The YAML is valid, but a campaign file can't use it. The arguments are a line and a cause."""


def parse_yaml(data: bytes) -> YamlValue:
    if len(data) > MAX_BYTES:
        raise YamlRefused(0, f"the file is larger than {MAX_BYTES >> 20} MiB; split it into several")
    return _Builder(yaml.parse(data, PARSER)).document()


class _Builder:
    def __init__(self, events: Iterator[yaml.Event]) -> None:
        self.events = events
        self.anchors: dict[str, tuple[YamlValue, int]] = {}
        self.size = 0  # about the bytes that the file would take with its aliases written out

    def document(self) -> YamlValue:
        starts = (event for event in self.events if isinstance(event, yaml.DocumentStartEvent))
        roots = ((start, self.value(next(self.events), depth=0)) for start in starts)
        filled = ((start, root) for start, root in roots if root != "")
        first, second = next(filled, None), next(filled, None)
        if first is None:
            raise YamlRefused(0, "the file is empty; it starts with `campaign: NAME`")
        if second:
            _refuse(second[0], "a second document starts here; a file holds one campaign")
        return first[1]

    def value(self, event: yaml.Event, depth: int) -> YamlValue:
        if isinstance(event, yaml.AliasEvent):
            return self.alias(event)
        if depth > MAX_DEPTH:
            _refuse(event, f"nested more than {MAX_DEPTH} deep")
        if (tag := getattr(event, "tag", None)) not in (None, "tag:yaml.org,2002:str"):
            _refuse(event, f"the tag {tag} means nothing here; put text that starts with ! in quotes")
        size_before = self.size
        value: YamlValue
        if isinstance(event, yaml.ScalarEvent):
            value = event.value
            self.size += len(value)
        else:
            value = self.mapping(depth) if isinstance(event, yaml.MappingStartEvent) else self.items(depth)
        self.size += 1
        if anchor := getattr(event, "anchor", None):
            self.anchors[anchor] = value, self.size - size_before
        return value

    def alias(self, event: yaml.AliasEvent) -> YamlValue:
        if event.anchor not in self.anchors:
            _refuse(event, f"no &{event.anchor} ends before this; put text that starts with * in quotes")
        value, size = self.anchors[event.anchor]
        self.size += size
        if self.size > MAX_BYTES:
            _refuse(event, f"its aliases make the file larger than {MAX_BYTES >> 20} MiB")
        return value

    def items(self, depth: int) -> YamlList:
        items = YamlList()
        items.lines = {}
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            if isinstance(event, yaml.ScalarEvent) and not event.style and set(event.value) & set("，、"):
                _refuse(
                    event, f"{event.value!r} is one item; separate items with an ASCII comma, or quote it"
                )
            items.lines[len(items)] = _line(event)
            items.append(self.value(event, depth + 1))
        return items

    def mapping(self, depth: int) -> YamlMapping:
        mapping = YamlMapping()
        mapping.lines = {}
        merges = False
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            key = self.value(event, depth + 1)
            if not isinstance(key, str):
                _refuse(event, "a key must be text; put text that starts with { or [ in quotes")
            if key in mapping:
                _refuse(event, f"the key {key!r} is already on line {mapping.lines[key]}")
            merges |= key == "<<" and not getattr(
                event, "style", None
            )  # in quotes it is a key like any other
            mapping[key], mapping.lines[key] = self.value(next(self.events), depth + 1), _line(event)
        merged = mapping.pop("<<") if merges else YamlList()
        for base in merged if isinstance(merged, YamlList) else [merged]:
            if not isinstance(base, YamlMapping):
                raise YamlRefused(mapping.lines["<<"], "<< takes a mapping, or a list of them")
            for key in [key for key in base if key not in mapping]:
                mapping[key], mapping.lines[key] = base[key], base.lines[key]
        return mapping


def _line(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 0


def _refuse(event: yaml.Event, cause: str) -> NoReturn:
    raise YamlRefused(_line(event), cause)
