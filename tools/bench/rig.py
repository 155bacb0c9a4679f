"""A deployment to measure: a run counts outcomes from the replies, and lasts until its events are applied."""

import itertools
import os
import re
import sys
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

import pymysql
from google.protobuf.message_factory import GetMessageClass

from bench import generator
from driver.command import dev
from driver.descriptors import METHODS
from driver.settings import settings_from
from localstack import free_port
from localstack.ports import is_free
from localstack.processes import Program
from windfall.cli import services
from windfall.client import Client
from windfall.client.target import Target
from windfall.runtime.auditor import Auditor
from windfall.settings import Settings
from windfall.tokens import Keys
from windfall.values import system_clock

SECRET = "the benchmark's own secret for loopback"
_ids = itertools.count()


class Load(NamedTuple):
    rpc: str
    requests: list
    count: object  # from a response to how many operations it did as expected
    callers: int = 256


def measure(load, targets, *, token="", settle=None, may_fail=False, **pace):
    method, packed = METHODS[load.rpc], generator.pack(load.requests)
    output = generator.drive(targets, method, packed, token=token, callers=load.callers, **pace)
    settled = settle and (settle() or system_clock())
    replies, parse = list(generator.unpack(output)), GetMessageClass(method.output_type).FromString
    done = [load.count(parse(reply.data)) for reply in replies if not reply.code]
    assert all(done), f"{load.rpc} gave an outcome that was not expected"
    assert may_fail or len(done) == len(replies), Counter(reply.code for reply in replies)
    took = [reply.took / 1000 for reply in replies if not reply.code]
    micros = (settled or max(r.due + r.took for r in replies)) - min(r.due for r in replies)
    return {
        "operations": sum(done),
        "per_second": sum(done) / micros * 1e6,
        "median_ms": median(took),
        "p99_ms": quantiles(took, n=100)[-1],
        "failures": dict(Counter(reply.code for reply in replies if reply.code)),
        "failure_median_ms": median([reply.took / 1000 for reply in replies if reply.code] or [0]),
    }


class Rig(ExitStack):
    def __init__(self, stack, name, replicas=1, names=services.BOOKKEEPERS, **settings):
        super().__init__()
        self.stack, self.name, self.names, self.pids = stack, name, names, {}
        self.settings = self._start(replicas, settings)
        self.token = Keys(Settings(jwt_secrets=[SECRET])).sign("bench", ["admin", "service"], 86_400)
        self.client = self.enter_context(Client(self.target, token=self.token, timeout=120))
        self.auditor = self.enter_context(closing(Auditor(self.settings, services.load(names))))

    def _start(self, replicas, changes):
        own = {"namespace": self.name, "jwt_secrets": SECRET} | changes
        env = {f"WINDFALL_{name.upper()}": str(value) for name, value in own.items()}
        deployment = self.enter_context(self.stack.serve(replicas, env, monitored=True, names=self.names))
        self.target, self.pages = deployment.target, deployment.pages
        self.pids = {name: self.stack.processes.pid(name) for name in deployment.metrics}
        return settings_from(deployment.env)

    def new(self, name="user"):
        return f"{name}-{next(_ids)}"

    def settle(self):
        assert self.auditor.wait_for_events(600)

    def run(self, load, **pace):
        self.settle()
        targets = Target(self.target).address(load.rpc.partition(".")[0]).removeprefix("ipv4:")
        cpu, statements = self._cpu_micros(), self._statements()
        result = measure(load, targets, token=self.token, settle=self.settle, **pace)
        cpu, operations = self._cpu_micros() - cpu, result["operations"]
        return result | {
            "statements": (self._statements() - statements) / operations,
            "cpu_micros": {name: micros / operations for name, micros in cpu.items()},
        }

    def audit(self):
        report = self.auditor.audit(60)
        assert report.is_proven, report

    def memory_mb(self, field="VmHWM"):
        status = {name: Path(f"/proc/{pid}/status").read_text() for name, pid in self.pids.items()}
        return {name: int(re.search(rf"{field}:\s*(\d+)", text)[1]) // 1024 for name, text in status.items()}

    def _cpu_micros(self):
        used = Counter()
        servers = {name: self.stack.processes.pid(name) for name in ("mysql", "kafka", "redis")}
        for name, pid in (self.pids | servers).items():
            user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
            used[name.partition("-")[0]] += (int(user) + int(system)) * 1_000_000 // os.sysconf("SC_CLK_TCK")
        return used

    def _statements(self):
        """All that reached this deployment's schemas: commits, and the workers' polls, too."""
        login = {"user": "windfall", "password": "windfall", "ssl_disabled": True}
        with (
            pymysql.connect(host="127.0.0.1", port=self.stack.ports.mysql, **login) as mysql,
            mysql.cursor() as rows,
        ):
            rows.execute(
                "SELECT COALESCE(SUM(count_star), 0)"
                " FROM performance_schema.events_statements_summary_by_digest"
                " WHERE schema_name LIKE %s OR digest IS NULL",
                [f"{self.name}\\_%"],
            )
            return int(rows.fetchone()[0])


class EmbeddedRig(Rig):
    def _start(self, replicas, changes):
        process = self.enter_context(dev(self.stack.folder / self.name))
        self.target, self.pids = process.address, {"dev": process.pid}
        return Settings(data=self.stack.folder / self.name)


def baseline(stack, kind):
    port = free_port()
    command = [
        sys.executable,
        Path(__file__).with_name("baselines.py"),
        kind,
        str(port),
        stack.env["WINDFALL_REDIS_URL"],
    ]
    stack.processes.run(Program(f"baseline-{kind}", command, [port], lambda: not is_free(port)))
    return f"127.0.0.1:{port}"
