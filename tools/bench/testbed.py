"""A deployment to measure. A run counts outcomes from replies, and lasts until its events are applied."""

import itertools
import os
import re
import resource
import sys
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import pymysql
from google.protobuf import json_format
from google.protobuf.message_factory import GetMessageClass

from bench import generator
from bench.deliveries import Deliveries
from bench.rounds import Measurement
from driver.command import dev, windfall
from driver.descriptors import METHODS
from driver.settings import settings_from
from localstack import Stack, free_port
from localstack.installations import CHECKOUT, Installation
from localstack.ports import is_free
from localstack.processes import Program
from windfall import registry
from windfall.cli import services
from windfall.client import Client
from windfall.client.target import Target
from windfall.settings import Settings
from windfall.store import Store
from windfall.tokens import Keys
from windfall.values import system_clock

SECRET = "the benchmark's own secret for loopback"
_ids = itertools.count()


class Load(NamedTuple):
    rpc: str
    requests: Sequence[Any]
    count_operations: Callable[[Any], int]  # how many operations in a response went as expected
    callers: int = 256
    status: int = 0  # the gRPC status that each call should get
    over_http: bool = False  # in JSON, through the gateway


def measure(
    load: Load,
    targets: str,
    *,
    token: str = "",
    wait_for_events: Callable[[], None] | None = None,
    may_fail: bool = False,
    **pace: Any,
) -> Measurement:
    method, packed = METHODS[load.rpc], generator.pack(load.requests, as_json=load.over_http)
    output = generator.send_load(
        targets, method, packed, token=token, callers=load.callers, over_http=load.over_http, **pace
    )
    applied_at = None
    if wait_for_events:
        wait_for_events()
        applied_at = system_clock()
    replies, response = list(generator.unpack(output)), GetMessageClass(method.output_type)
    parse = (lambda data: json_format.Parse(data, response())) if load.over_http else response.FromString
    done = [load.count_operations(parse(reply.data)) for reply in replies if reply.code == load.status]
    assert all(done), f"{load.rpc} gave an outcome that was not expected"
    assert may_fail or len(done) == len(replies), Counter(reply.code for reply in replies)
    latencies_ms = sorted(reply.latency_micros / 1000 for reply in replies if reply.code == load.status)
    failed = [reply for reply in replies if reply.code != load.status]
    failures_ms = sorted(reply.latency_micros / 1000 for reply in failed) or [0]
    micros = (applied_at or max(r.due_micros + r.latency_micros for r in replies)) - min(
        r.due_micros for r in replies
    )
    return {
        "operations": sum(done),
        "per_second": sum(done) / micros * 1e6,
        "median_ms": median(latencies_ms),
        "p99_ms": latencies_ms[len(latencies_ms) * 99 // 100],
        "failures": dict(Counter(reply.code for reply in failed)),
        "failure_median_ms": median(failures_ms),
        "failure_p99_ms": failures_ms[len(failures_ms) * 99 // 100],
    }


class Testbed(ExitStack):
    def __init__(
        self,
        stack: Stack,
        name: str,
        replicas: int = 1,
        names: Sequence[str] = registry.AUDITED,
        installation: Installation = CHECKOUT,
        gateway: bool = False,
        **settings: object,
    ) -> None:
        super().__init__()
        self.stack, self.name, self.names, self.installation = stack, name, names, installation
        self.pids: dict[str, int] = {}
        self._has_gateway = gateway
        self.env = self._start(replicas, settings)
        self.settings = settings_from(self.env)
        self.token = Keys(Settings(jwt_secrets=[SECRET])).sign("bench", ["admin", "service"], 86_400)
        self.client = self.enter_context(Client(self.target, token=self.token, timeout=120))
        self.services = services.load(names)
        self.stores = {
            each.name: self.enter_context(closing(Store(self.settings, each.schema)))
            for each in self.services
        }
        self.wait_for_events = Deliveries(self.settings, self.services, self.stores).wait_for_all

    def _start(self, replicas: int, changes: dict[str, object]) -> dict[str, str]:
        """Returns the deployment's WINDFALL_* variables."""
        settings = {"namespace": self.name, "jwt_secrets": SECRET} | changes
        env = {f"WINDFALL_{name.upper()}": str(value) for name, value in settings.items()}
        deployment = self.enter_context(
            self.stack.serve(
                replicas,
                env,
                monitored=True,
                names=self.names,
                installation=self.installation,
                gateway=self._has_gateway,
            )
        )
        self.target, self.pages = deployment.target, deployment.pages
        self.gateway_address = deployment.gateway_address
        self.pids = {name: self.stack.processes.pid(name) for name in deployment.metrics}
        return deployment.env

    def new_id(self, name: str = "user") -> str:
        return f"{name}-{next(_ids)}"

    def run(self, load: Load, **pace: Any) -> Measurement:
        self.wait_for_events()
        targets = Target(self.target).address(load.rpc.partition(".")[0]).removeprefix("ipv4:")
        if load.over_http:
            targets = self.gateway_address
        cpu, statements = self._cpu_micros(), self._count_statements()
        result = measure(load, targets, token=self.token, wait_for_events=self.wait_for_events, **pace)
        cpu, operations = self._cpu_micros() - cpu, result["operations"]
        return result | {
            "statements": (self._count_statements() - statements) / operations,
            "cpu_micros": {name: micros / operations for name, micros in cpu.items()},
        }

    def idle(self, seconds: float) -> Measurement:
        """What the services do while nobody calls them. The CPU is in percent of one core."""
        cpu, statements = _cpu_micros_of(self.pids), self._count_statements()
        time.sleep(seconds)
        return {
            "cpu_percent": (_cpu_micros_of(self.pids) - cpu).total() / seconds / 10_000,
            "statements_per_second": (self._count_statements() - statements) / seconds,
        }

    def audit(self) -> None:
        """Each commit audits its own tables."""
        data = ["--data", self.settings.data] if self.settings.data else []
        windfall("audit", "--wait", 60, *data, env=self.env, program=self.installation.windfall)

    def memory_mb(self, field: str = "VmHWM") -> dict[str, int]:
        status = {name: Path(f"/proc/{pid}/status").read_text() for name, pid in self.pids.items()}
        return {name: int(re.findall(rf"{field}:\s*(\d+)", text)[0]) // 1024 for name, text in status.items()}

    def _cpu_micros(self) -> Counter[str]:
        servers = {name: self.stack.processes.pid(name) for name in ("mysql", "kafka", "redis")}
        used = _cpu_micros_of(self.pids | servers)
        ended = resource.getrusage(resource.RUSAGE_CHILDREN)  # during a run, no other child ends
        used["generator"] = int((ended.ru_utime + ended.ru_stime) * 1e6)
        return used

    def _count_statements(self) -> int:
        """Every statement that reached this deployment's schemas, including commits and workers' polls."""
        login: dict[str, Any] = {"user": "windfall", "password": "windfall", "ssl_disabled": True}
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


class EmbeddedTestbed(Testbed):
    def _start(self, replicas: int, changes: dict[str, object]) -> dict[str, str]:
        process = self.enter_context(dev(self.stack.folder / self.name, self.installation.windfall))
        self.target, self.pids = process.address, {"dev": process.pid}
        return {"WINDFALL_DATA": str(self.stack.folder / self.name)}


def _cpu_micros_of(pids: Mapping[str, int]) -> Counter[str]:
    """A service's replicas are added together."""
    used: Counter[str] = Counter()
    for name, pid in pids.items():
        user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        used[name.partition("-")[0]] += (int(user) + int(system)) * 1_000_000 // os.sysconf("SC_CLK_TCK")
    return used


def start_baseline(stack: Stack, kind: str) -> str:
    """Returns the server's address."""
    port = free_port()
    command: list[str | Path] = [
        sys.executable,
        Path(__file__).with_name("baselines.py"),
        kind,
        str(port),
        stack.env["WINDFALL_REDIS_URL"],
    ]
    stack.processes.run(Program(f"baseline-{kind}", command, [port], lambda: not is_free(port)))
    return f"127.0.0.1:{port}"
