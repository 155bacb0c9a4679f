"""Which make target runs a test, and which tests share a pytest process. pyproject.toml has the markers."""

from zlib import crc32

import pytest

SLOW_FOLDERS = ("extra", "processes", "stack")
# The spread suite differs from the real one in its index, its Redis and its second MySQL server. These
# scenarios search, pass a gate or a rate limit, or have work that spans the user databases.
SPREAD_SCENARIOS = {
    *("query", "live_wins", "erasing", "support", "remedies", "repair"),
    *("redpacket_gate", "redpacket_grab", "rain", "exchange", "shop", "toggles"),
    *("draw", "budgets", "activity_limits", "limit_recovery", "freezing", "ending", "lottery"),
}


def repeats_the_real_run(item):
    is_scenario = item.path.parent.name == "scenario" and "spread" in _forms_of(item)
    return is_scenario and item.path.stem.removeprefix("test_") not in SPREAD_SCENARIOS


def audits_often(item):
    """These go first, because an audit reads all that earlier tests have left in their suite."""
    return item.path.parent.name == "scenario" and item.path.stem.endswith("_audit")


def mark(item):
    forms = _forms_of(item)
    needs_servers = bool(forms & {"real", "spread", "mysql"}) or "stack" in item.fixturenames
    is_slow = needs_servers or item.path.parent.name in SLOW_FOLDERS or item.get_closest_marker("alone")
    if needs_servers:
        item.add_marker(pytest.mark.servers)
    if "spread" in forms or (is_slow and not item.get_closest_marker("core")):
        item.add_marker(pytest.mark.extra)
    item.add_marker(pytest.mark.xdist_group(_group_of(item, forms, needs_servers)))


def suites_of(item):
    """The names of the shared suites that it may use."""
    return _forms_of(item) | {item.get_closest_marker("xdist_group").args[0]}


def _forms_of(item):
    """The suites that a test asks for by name, and those that its parameters will ask for."""
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    forms = {parameters.get(name) for name in ("suite", "deployment", "fresh", "form")}
    return forms | {name.removesuffix("_suite") for name in item.fixturenames if name.endswith("_suite")}


def _group_of(item, forms, needs_servers):
    """A suite on servers is slow to start, so its tests share a process. Other modules go to any free one."""
    if "spread" in forms:
        return "spread"
    if "real" in forms and item.get_closest_marker("extra"):
        half = crc32(item.path.stem.encode()) % 2  # two suites, so that each audit reads half as much
        return f"real-{half}"
    if "mysql" in forms and item.path.parent.name == "history":
        return "history"
    if "real" in forms or (needs_servers and not item.get_closest_marker("extra")):
        return "real"
    return f"{item.path.parent.name}.{item.path.stem}"
