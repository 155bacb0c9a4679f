"""Describes what operators' scripts and dashboards depend on: commands, settings, toggles and metrics."""

import re
from collections.abc import Iterator
from typing import Any

import typer
from prometheus_client.metrics import MetricWrapperBase

from windfall.cli import main, services
from windfall.settings import Settings
from windfall.telemetry import metrics
from windfall.toggles.declared import DECLARED


def describe_commands() -> dict[str, Any]:
    return dict(_describe_command("windfall", typer.main.get_command(main._app(""))))


def describe_settings() -> dict[str, Any]:
    prefix = Settings.model_config["env_prefix"]
    return {f"{prefix}{name}".upper(): _plain(field.default) for name, field in Settings.model_fields.items()}


def describe_required_peers() -> dict[str, str]:
    """One value and not a list, because a service refuses to start if WINDFALL_PEERS lacks a new one."""
    return {each.name: " ".join(sorted(each.calls)) or "nothing" for each in services.load()}


def describe_toggles() -> dict[str, str]:
    return {key: toggle.default for key, toggle in DECLARED.items()}


def describe_metrics() -> dict[str, Any]:
    described: dict[str, Any] = {}
    for metric in vars(metrics).values():
        if isinstance(metric, metrics.Gauge):
            described[metric.name] = {"type": "gauge", "labels": list(metric.labels)}
        elif isinstance(metric, MetricWrapperBase):  # it has no public way to tell its labels
            described[metric._name] = {"type": metric._type, "labels": list(metric._labelnames)}
            if buckets := getattr(metric, "_upper_bounds", None):  # the values of the label `le`
                described[metric._name]["buckets"] = list(buckets)
    return described


def as_if_still_required(released: dict[str, Any], current: dict[str, Any]) -> dict[str, Any]:
    """A command's description, less the defaults of parameters that every script already gives."""
    before, now = (set(each["requires"].split()) - {"nothing"} for each in (released, current))
    described = current | {"requires": " ".join(sorted(before | now)) or "nothing"}
    for key, value in current.items():
        if (value.partition(":")[0] if key.startswith("argument ") else key) in before - now:
            described[key] = re.sub(r", default .*?(?=, from \$|$)", "", value)
    return described


def _describe_command(name: str, command: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    options = [each for each in command.params if each.param_type_name == "option"]
    description: dict[str, Any] = {
        f"argument {position}": f"{each.name}: {_describe_parameter(each)}"
        for position, each in enumerate(arguments, 1)
    }
    description |= {
        flag: _describe_parameter(each) for each in options for flag in (*each.opts, *each.secondary_opts)
    }
    for each in command.params:
        if choices := each.type_descriptor.choices:
            description[f"{each.opts[0]} choices"] = [str(getattr(one, "value", one)) for one in choices]
    # One value and not a list, because a new required parameter breaks the scripts that lack it.
    required = sorted(each.opts[0] for each in command.params if each.required)
    yield name, description | {"requires": " ".join(required) or "nothing"}
    for subname, subcommand in getattr(command, "commands", {}).items():
        yield from _describe_command(f"{name} {subname}", subcommand)


def _describe_parameter(parameter: Any) -> str:
    """Such as "int, default 60". A range's limits are left out, so that they can be widened."""
    parts = ["choice" if parameter.type_descriptor.choices else parameter.bare_type()]
    if parameter.multiple or parameter.nargs != 1:
        parts.append("repeatable")
    if parameter.default is not None:
        parts.append(f"default {_plain(parameter.default)!r}")
    if parameter.envvar:
        parts.append(f"from ${parameter.envvar}")
    return ", ".join(parts)


def _plain(default: object) -> object:
    """A value that YAML can hold, and that is compared whole."""
    if isinstance(default, tuple | list):
        return ",".join(map(str, default))
    return default if isinstance(default, str | int | float | None) else str(default)
