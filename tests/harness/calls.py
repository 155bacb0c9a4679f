"""Finds the RPCs that a function can call, by following the names in its code."""

import dis
import inspect
from functools import cache
from itertools import pairwise
from types import CodeType

from pydantic.alias_generators import to_snake

from driver.descriptors import METHODS

_RPCS = {(rpc.partition(".")[0], to_snake(method.name)): rpc for rpc, method in METHODS.items()}


def rpcs_called_by(function):
    """Every `….credit.spend` and the like. Naming a class counts as calling all its methods."""
    reached, waiting = set(), {function}
    while waiting:
        reached |= waiting
        waiting = {used for each in waiting for used in _used_by(each)} - reached
    return {rpc for each in reached if inspect.isfunction(each) for rpc in _rpcs_in(each)}


@cache
def _used_by(thing):
    """Windfall's own functions and classes that this one names."""
    if inspect.isclass(thing):
        named = [*thing.__bases__, *(getattr(each, "__func__", each) for each in vars(thing).values())]
    else:
        names = {name for code in _with_nested(thing.__code__) for name in code.co_names}
        steps = (each for code in _with_nested(thing.__code__) for each in dis.get_instructions(code))
        named = [thing.__globals__.get(each.argval) for each in steps if each.opname == "LOAD_GLOBAL"]
        named += [vars(each).get(name) for each in named if inspect.ismodule(each) for name in names]
        named += [cell.cell_contents for cell in thing.__closure__ or ()]  # such as what a decorator wraps
        named += thing.__defaults__ or ()
    return [
        each
        for each in named
        if (inspect.isfunction(each) or inspect.isclass(each))
        and str(each.__module__).startswith("windfall.")
    ]


@cache
def _rpcs_in(function):
    return {
        _RPCS[pair]
        for code in _with_nested(function.__code__)
        for pair in pairwise(each.argval for each in dis.get_instructions(code) if each.opcode in dis.hasname)
        if pair in _RPCS
    }


def _with_nested(code):
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)
