"""Which make target runs a test, and which tests share a pytest process. pyproject.toml has the markers."""

import pytest


def mark(item):
    forms = _forms_of(item)
    is_extra = (
        item.path.parent.name == "extra"
        or "spread" in forms
        or ("real" in forms and item.get_closest_marker("extra_on_servers"))
        or item.get_closest_marker("alone")
    )
    if is_extra:
        item.add_marker(pytest.mark.extra)
    if forms & {"real", "spread"} or "stack" in item.fixturenames:
        item.add_marker(pytest.mark.servers)
    item.add_marker(pytest.mark.xdist_group(_group_of(item, forms)))


def _forms_of(item):
    """The fixtures that a test asks for by name, and those that its parameters will ask for."""
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    forms = {parameters.get(name) for name in ("suite", "deployment", "fresh", "form")}
    forms |= {name.removesuffix("_suite") for name in item.fixturenames if name.endswith("_suite")}
    return {"real" if form == "mysql" else form for form in forms}


def _group_of(item, forms):
    """Servers are slow to start, so their tests share a process. Other modules go to any free one."""
    if "spread" in forms:
        return "spread"
    if "real" in forms or (item.get_closest_marker("servers") and not item.get_closest_marker("extra")):
        return "servers"
    return f"{item.path.parent.name}.{item.path.stem}"
