"""A short fault run, and proof that it can fail."""

import asyncio
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from chaos import faults, run
from chaos.campaign import open_campaign
from chaos.faults import outages, upgrades
from chaos.history import History
from chaos.workload import Workload
from driver.command import dev
from driver.concurrency import eventually
from localstack.installations import install
from windfall.cli import services
from windfall.client import Client
from windfall.runtime.auditor import Auditor
from windfall.settings import Settings

pytestmark = pytest.mark.alone

MUTANTS = str(Path(run.__file__).with_name("mutant"))


@pytest.mark.timeout(1500)
def test_each_fault_once_loses_nothing(stack):
    report = run.run(stack, "brief", seed=1, operations=10_000, faults=faults.FAULTS)
    print(json.dumps(report, indent=2))
    assert report["failures"] == []


@pytest.mark.timeout(900)
def test_a_rolling_upgrade_from_the_first_release_loses_nothing(stack):
    first = install("0.1.0")
    report = run.run(stack, "rolling", seed=3, operations=3000, faults=[upgrades.upgrade], installation=first)
    print(json.dumps(report, indent=2))
    assert (report["failures"], report["tracebacks"]) == ([], [])


@pytest.mark.parametrize(
    ("mutant", "fault", "finding"),
    [("no_deduplication", outages.rewind, "doubled"), ("early_reply", outages.kill_credit, "lost")],
)
def test_it_catches_a_mutant(stack, mutant, fault, finding):
    env = {"MUTANT": mutant, "PYTHONPATH": MUTANTS}
    report = run.run(
        stack,
        mutant,
        seed=2,
        operations=1000,
        faults=(outages.flush_redis, fault),
        replicas=1,
        env=env,
    )
    assert report[finding] > 0 and report["failures"]


def test_it_catches_an_ignored_freeze_a_missing_log_entry_and_an_address_that_stays(tmp_path, monkeypatch):
    """These bugs need no fault to show, so the embedded form will do."""
    monkeypatch.setenv("MUTANT", "careless_remedies")
    monkeypatch.setenv("PYTHONPATH", MUTANTS)
    history = History()
    with dev(tmp_path) as process, Client(process.address) as client, ThreadPoolExecutor(1) as thread:
        workload = Workload(process.address, open_campaign(client, 1000), history, seed=2, callers=8)
        running = thread.submit(asyncio.run, workload.run())
        try:
            eventually(lambda: workload.has_done(500) or running.done(), 120)
        finally:
            workload.stop()
            running.result()
        with closing(Auditor(Settings(data=tmp_path), services.load())) as auditor:
            _, findings, _ = run.examine(history, auditor, process.address)
    found = {kind for kind, examples in findings.items() if examples}
    assert found == {"against_a_freeze", "mislogged", "not_erased"}, findings


def test_a_stopped_workload_gives_up_on_a_suite_that_never_answers(monkeypatch):
    monkeypatch.setattr("chaos.workload.MAX_STOP_SECONDS", 0.1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        workload = Workload(f"127.0.0.1:{deaf.getsockname()[1]}", {"limits": {}}, History(), 1, callers=2)
        workload.stop()
        with pytest.raises(TimeoutError):
            asyncio.run(workload.run())
