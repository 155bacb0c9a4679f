"""The compatibility check of `make lint` names each deliberate break, and lets additions pass."""

import shutil
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Annotated

import pytest
import typer
from prometheus_client import Histogram
from pydantic import create_model

from scripts.compatibility import baseline, operations, python_api, use_cases
from windfall.cli import main, services
from windfall.settings import Settings
from windfall.store import Tx
from windfall.telemetry import metrics
from windfall.toggles.declared import DECLARED

RELEASED = baseline.load("0.1.0")


def breaks_in(section):
    return list(baseline.find_breaks(RELEASED[section], baseline.SECTIONS[section]()))


def test_the_baseline_has_every_section():
    assert RELEASED.keys() == baseline.SECTIONS.keys() and all(RELEASED.values())


def test_breaks_in_the_python_source_are_named(tmp_path):
    """One copy has all the edits, because griffe takes a second to read it."""
    folders = [tmp_path / str(number) / "windfall" for number in range(len(python_api.FOLDERS))]
    for original, copy in zip(python_api.FOLDERS, folders, strict=True):
        if original.parent.name != "services":
            shutil.copytree(original, copy, ignore=shutil.ignore_patterns("__pycache__", "cli"))

    def find(path):
        [file] = [folder / path for folder in folders if (folder / path).exists()]
        return file

    for path, old, new in [
        ("client/__init__.py", "timeout: float =", "deadline: float ="),
        ("client/credit.py", " grant = ", " give = "),
        ("client/transport.py", "    cert: Path | str | None = None\n", "    cert: str = ''\n"),
        ("errors/__init__.py", "class Overloaded(Transient)", "class Overloaded(Refusal)"),
        ("sharding/__init__.py", "SLOTS = 1024", "SLOTS = 2048\nADDED = 1"),
        ("store/table.py", "    EVERYWHERE =", "    ALL ="),  # revisions re-exports its class
        ("testing/suite.py", "def settle(self)", "def settle(self, seconds)"),
        ("testing/suite.py", "file: Path | str)", "file: Path | str, added: bool = False)"),
        ("wire/__init__.py", "def from_error_message", "def parse_error"),
    ]:
        text = find(path).read_text()
        assert old in text, path
        find(path).write_text(text.replace(old, new))
    find("testing/plugin.py").unlink()
    find("api/credit/v1/credit_pb2_grpc.py").unlink()

    assert set(baseline.find_breaks(RELEASED["python"], python_api.describe_modules(folders))) == {
        "windfall.client > AsyncClient > __init__: Parameter was removed: timeout",
        "windfall.client > Client > __init__: Parameter was removed: timeout",
        "windfall.client > Tls > cert changed from None to ''",
        "windfall.client.transport > Tls > cert changed from None to ''",
        "windfall.client.credit > Credit > grant was removed",
        "windfall.errors > Overloaded > (bases) > Transient was removed",
        "windfall.sharding > SLOTS changed from 1024 to 2048",
        "windfall.store.revisions > Place > EVERYWHERE was removed",
        "windfall.testing.plugin was removed",
        "windfall.testing.suite > EmbeddedSuite > settle: Parameter was added as required: seconds",
        "windfall.wire > from_error_message was removed",
    }
    generated = python_api.list_generated_modules(folders)
    assert list(baseline.find_breaks(RELEASED["generated modules"], generated)) == [
        "windfall.api.credit.v1.credit_pb2_grpc was removed"
    ]


@pytest.mark.parametrize(
    ("signature", "problem"),
    [
        ("def (b, a=1)", "Positional parameter was moved: a"),
        ("def (a, b=2)", "Parameter default was changed: b"),
        ("def (a, *, b=1)", "Parameter kind was changed: b"),
        ("async def (a, b=1)", "it changed between `def` and `async def`"),
    ],
)
def test_a_changed_signature_is_named(signature, problem):
    assert f"f: {problem}" in baseline.find_breaks({"f": "def (a, b=1)"}, {"f": signature})


def test_breaks_in_commands_are_named(monkeypatch):
    def dev(
        name: Annotated[str, typer.Option()],
        port: int = 1,
        web_port: int | None = None,
        added: bool = False,
    ): ...

    def health(address: int): ...

    app = main._app("")
    app.registered_commands = [each for each in app.registered_commands if each.name != "pause"]
    app.command("dev")(dev)
    app.command("health")(health)
    app.command("added")(health)
    monkeypatch.setattr(main, "_app", lambda _: app)
    assert set(breaks_in("commands")) == {
        "windfall pause was removed",
        "windfall dev > --data was removed",
        "windfall dev > --port changed from 'int, default 50051' to 'int, default 1'",
        "windfall dev > requires changed from 'nothing' to '--name'",
        "windfall health > argument 1 changed from 'address: str' to 'address: int'",
    }


def test_a_required_parameter_may_become_optional_but_not_change_its_type():
    released = {"argument 1": "user: str", "--unit": "str", "--limit": "int", "requires": "--unit user"}
    relaxed = {"argument 1": "user: str, default ''", "--unit": "str, default ''", "requires": "nothing"}
    assert list(baseline.find_breaks(released, released | relaxed)) == []
    changed = {"--unit": "int, default 0", "--limit": "int, default 9"}
    assert list(baseline.find_breaks(released, released | relaxed | changed)) == [
        "--unit changed from 'str' to 'int'",
        "--limit changed from 'int' to 'int, default 9'",
    ]


def test_breaks_in_settings_are_named(monkeypatch):
    changed = create_model("Changed", __base__=Settings, databases=(int, 3), added=(int, 0))
    del changed.model_fields["kafka"]
    monkeypatch.setattr(operations, "Settings", changed)
    assert breaks_in("settings") == ["WINDFALL_DATABASES changed from 2 to 3", "WINDFALL_KAFKA was removed"]


def test_a_peer_that_a_service_newly_needs_in_order_to_start_is_named(monkeypatch):
    [redpacket] = services.load(["redpacket"])
    monkeypatch.setattr("windfall.redpacket.service.SERVICE", replace(redpacket, calls=("credit", "query")))
    assert breaks_in("required peers") == ["redpacket changed from 'credit' to 'credit query'"]


def test_breaks_in_toggles_are_named(monkeypatch):
    toggles = DECLARED | {"gate.grab": replace(DECLARED["gate.grab"], default="off")}
    toggles["log.verbosity"] = toggles.pop("log.level")
    monkeypatch.setattr(operations, "DECLARED", toggles)
    assert breaks_in("toggles") == ["gate.grab changed from 'on' to 'off'", "log.level was removed"]


def test_breaks_in_metrics_are_named(monkeypatch):
    buckets = RELEASED["metrics"]["windfall_batch_size"]["buckets"]
    sizes = Histogram("windfall_batch_size", "", ["service", "write"], buckets=buckets[1:], registry=None)
    monkeypatch.setattr(metrics, "BATCH_SIZE", sizes)
    monkeypatch.setattr(metrics, "DEAD_LETTERS", metrics.DEAD_LETTERS._replace(name="windfall_failed_events"))
    assert breaks_in("metrics") == [
        "windfall_batch_size > buckets > 1.0 was removed",
        "windfall_batch_size > labels > use_case was removed",
        "windfall_dead_letters was removed",
    ]


@pytest.mark.parametrize(
    ("service", "label"),
    [("credit", "grant"), ("rebate", "settle"), ("any service", "lease")],  # rebate has two of that label
)
def test_a_use_case_that_loses_its_label_is_named(monkeypatch, service, label):
    found = use_cases.find_use_cases()
    use_case = next(each for each in found if (found[each], use_cases.label_of(each)) == (service, label))
    monkeypatch.setattr(use_case, "label", "renamed", raising=False)
    assert breaks_in("use_case labels") == [f"{service} > {label} was removed"]


@pytest.mark.parametrize(
    ("source", "is_found"),
    [
        ("shard.write(grant, command)", True),
        ("shard.write(granting.grant, command)", True),
        ("partial(shard.write_all, grant)", True),
        ("write_within_budget(app, grant, command)", True),
        ("grant(tx, commands)", False),
        ("partial(grant, tx)", False),
        ("shard.write_blocking(grant, commands)", False),
        ("tx.each(commands, grant_one)", False),
    ],
)
def test_a_use_case_is_found_however_it_reaches_the_write_queue(source, is_found):
    def grant(tx: Tx, commands: list[int]): ...

    def grant_one(tx: Tx, command: int): ...

    module = SimpleNamespace(
        grant=grant, grant_one=grant_one, granting=SimpleNamespace(grant=grant), partial=partial
    )
    assert list(use_cases.find_in_source(source, module)) == [grant] * is_found
