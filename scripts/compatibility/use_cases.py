"""Finds the values of the `use_case` metric label, without running a service.

A use case reaches `write` or `write_all` directly, through `partial`, or through a wrapper. So this does not
look for those calls. It looks for functions of a `Tx` and a batch that the source passes on without calling.
"""

import ast
import inspect
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib import import_module
from typing import Any, get_origin

from scripts.compatibility.python_api import FOLDERS
from windfall.store import Tx
from windfall.store.use_case import label_of

SHARED = "any service"  # for the runtime's use cases, such as the outbox's
SKIPPED = {"alembic", "api", "cli", "migrations", "testing"}  # no service's write starts in these packages


def list_labels() -> dict[str, list[str]]:
    labels = defaultdict(list)
    for use_case, service in find_use_cases().items():
        labels[service].append(label_of(use_case))
    return {service: sorted(own) for service, own in labels.items()}


@cache
def find_use_cases() -> dict[Callable[..., Any], str]:
    """Each use case, and the service that it belongs to."""
    found = {}
    for folder in FOLDERS:
        for file in folder.rglob("*.py"):
            parts = file.relative_to(folder.parent).with_suffix("").parts
            if SKIPPED.isdisjoint(parts):
                module = import_module(".".join(parts).removesuffix(".__init__"))
                for use_case in find_in_source(file.read_text(encoding="utf-8"), module):
                    # A bound method's code may be the runtime's, but its object is the service's.
                    home = module.__name__ if inspect.ismethod(use_case) else use_case.__module__
                    found[use_case] = _service_of(home)
    return found


def find_in_source(source: str, module: object) -> Iterator[Callable[..., Any]]:
    nodes = list(ast.walk(ast.parse(source)))
    ignored: set[ast.AST] = set()
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        ignored.add(call.func)
        # `partial` calls its first argument, and `write_blocking` records no metric.
        if getattr(call.func, "id", getattr(call.func, "attr", "")) in ("partial", "write_blocking"):
            ignored.update(call.args[:1])
    for node in nodes:
        if node not in ignored and _takes_a_batch(value := _look_up(node, module)):
            yield value


def _look_up(node: ast.AST, module: object) -> Any:
    """What a name such as `grant` or `awards.put_all` means in the module. It evaluates no property."""
    if isinstance(node, ast.Name):
        return getattr(module, node.id, None)
    if isinstance(node, ast.Attribute) and (parent := _look_up(node.value, module)) is not None:
        value = inspect.getattr_static(parent, node.attr, None)
        return getattr(parent, node.attr) if inspect.isfunction(value) else value
    return None


def _takes_a_batch(value: object) -> bool:
    if not (inspect.isfunction(value) or inspect.ismethod(value)):
        return False
    types = [each.annotation for each in inspect.signature(value).parameters.values()]
    return len(types) == 2 and types[0] is Tx and get_origin(types[1]) in (list, Sequence)


def _service_of(module_name: str) -> str:
    package = module_name.split(".")[1]
    is_service = any(folder.parent.name == "services" and (folder / package).is_dir() for folder in FOLDERS)
    return package if is_service else SHARED
