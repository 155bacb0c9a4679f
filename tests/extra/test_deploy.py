"""The compose file and the Kustomize folders, as far as they can be checked with no container engine."""

import json
import os
import re
import shutil
import subprocess
import sys
from base64 import b64decode
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import grpc
import kubernetes_validate
import pytest
import yaml
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from driver.command import ROOT, windfall
from driver.concurrency import eventually
from localstack import SERVICES, free_port, probes, tool
from localstack.deployment import WINDFALL
from localstack.ports import HOST
from localstack.processes import Program, in_parallel
from tests.harness.http import Http, path_of
from windfall.settings import Settings

DEPLOY = ROOT / "deploy"
OLDEST_KUBERNETES = "1.30"  # as docs/deploy.md says
SECRETS = {
    "MYSQL_PASSWORD": probes.MYSQL_PASSWORD,
    "WINDFALL_JWT_SECRETS": "k" * 64,
    "GRAFANA_PASSWORD": "unused",
}


@dataclass(frozen=True)
class Container:
    arguments: list[str]
    env: dict[str, str]


def filled_in(example):
    """An example file of variables, completed as its first line asks."""
    text = example.read_text().replace(":PASSWORD@", f":{probes.MYSQL_PASSWORD}@")
    return re.sub(r"(?m)^(\w+)=$", lambda blank: blank[0] + SECRETS[blank[1]], text)


def compose_config(env_file, exits=0):
    unset = [f"-u{name}" for name in (*SECRETS, "OTEL_EXPORTER_OTLP_ENDPOINT")]  # the shell's would win
    files = ("--file", DEPLOY / "compose.yaml", "--env-file", env_file, "--profile", "*")
    command = (tool("docker-compose"), *files, "config", "--format", "json")
    return windfall(*unset, *command, program="env", exits=exits)


@pytest.fixture(scope="module")
def compose(tmp_path_factory):
    env_file = tmp_path_factory.mktemp("compose") / ".env"
    env_file.write_text(filled_in(DEPLOY / "compose.env.example"))
    return json.loads(compose_config(env_file))["services"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Folder → kind → name → resource."""
    root = shutil.copytree(DEPLOY / "k8s", tmp_path_factory.mktemp("deploy") / "k8s")
    example = root / "overlays/example"
    (example / "secrets.env").write_text(filled_in(example / "secrets.env.example"))
    asking = shutil.copytree(example, root / "overlays/with-gateway") / "kustomization.yaml"
    asking.write_text(asking.read_text().replace("# - ../../gateway", "- ../../gateway"))
    folders = {"base": {}, "overlays/example": {}, "overlays/with-gateway": {}}
    for folder, kinds in folders.items():
        for resource in yaml.safe_load_all(windfall("build", root / folder, program=tool("kustomize"))):
            kinds.setdefault(resource["kind"], {})[resource["metadata"]["name"]] = resource
    return folders


@pytest.fixture
def cluster(built):
    return built["overlays/with-gateway"]


def from_compose(service):
    env = {name: value for name, value in service["environment"].items() if value is not None}
    return Container(service["command"], env)


def container_of(workload):
    [container] = workload["spec"]["template"]["spec"]["containers"]
    return container


def labels_of(workload):
    return workload["spec"]["template"]["metadata"]["labels"]


def from_kubernetes(workload, cluster):
    """Resolve a pod's variables and arguments as kubelet does."""
    container, env = container_of(workload), {}
    for source in container["envFrom"]:
        if "configMapRef" in source:
            env |= cluster["ConfigMap"][source["configMapRef"]["name"]]["data"]
        else:
            secret = cluster["Secret"][source["secretRef"]["name"]]["data"]
            env |= {name: b64decode(value).decode() for name, value in secret.items()}
    fields = {f"metadata.labels['{name}']": value for name, value in labels_of(workload).items()}
    for variable in container.get("env", []):
        env[variable["name"]] = (
            variable.get("value") or fields[variable["valueFrom"]["fieldRef"]["fieldPath"]]
        )
    return Container(
        [re.sub(r"\$\((\w+)\)", lambda use: env[use[1]], word) for word in container["args"]], env
    )


class Loopback:
    """Stands in for a container network: gives each HOST:PORT there an address here."""

    def __init__(self, stack, servers, hosts):
        self._hosts = hosts
        self._ports = {address: getattr(stack.ports, name) for name, address in servers.items()}

    def port(self, host, port):
        address = f"{host}:{port}"
        if host in self._hosts and address not in self._ports:
            self._ports[address] = free_port()
        return self._ports[address]

    def translate(self, text, own_host):
        def local(address):
            host = own_host if address[1] in ("0.0.0.0", "127.0.0.1") else address[1]
            return f"{HOST}:{self.port(host, address[2])}"

        return re.sub(r"([\w.-]+):(\d+)\b", local, text)

    def env(self, container, own_host):
        return {name: self.translate(value, own_host) for name, value in container.env.items()}


@contextmanager
def running(stack, network, namespace, migration, containers):
    """Migrate, and start each host's container. The namespace is the one variable that is added."""
    apart = {"WINDFALL_NAMESPACE": namespace}
    windfall(*migration.arguments, env=network.env(migration, next(iter(containers))) | apart)
    programs = []
    for host, container in containers.items():
        env = network.env(container, host) | apart
        is_gateway = container.arguments == ["gateway"]
        port = int(env["WINDFALL_GATEWAY_LISTEN" if is_gateway else "WINDFALL_LISTEN"].rpartition(":")[2])
        probe = partial(probes.gateway if is_gateway else probes.service, port)
        command = [WINDFALL, *container.arguments]
        programs.append(Program(f"{namespace}-{host}", command, [port], probe, env, 2))
    try:
        in_parallel(stack.processes.run, programs)
        yield next(each.env for each in programs if "WINDFALL_JWT_SECRETS" in each.env)
    finally:
        in_parallel(stack.stop, [each.name for each in programs if each.name in stack.processes.programs])


def run_demo(env, target):
    assert "UNAUTHENTICATED" in windfall("demo", "--target", target, exits=2)
    token = windfall("token", "--role", "admin", "--role", "service", "--subject", "demo", env=env).strip()
    windfall("demo", "--target", target, env={"WINDFALL_TOKEN": token})


def assert_is_gateway(port, env):
    token = windfall("token", "--role", "support", "--subject", "desk", env=env).strip()
    http, request = Http(f"{HOST}:{port}"), {"userId": "ann"}
    assert http.call("credit.GetBalance", request).reason == "UNAUTHENTICATED"
    assert http.call("credit.GetBalance", request, authorization=f"Bearer {token}").reason == "OK"


def page_at(port, path="metrics"):
    with build_opener(ProxyHandler({})).open(f"http://{HOST}:{port}/{path}", timeout=10) as page:
        return page.read().decode()


def grpc_probe(port, service):
    with grpc.insecure_channel(f"{HOST}:{port}", [("grpc.enable_http_proxy", 0)]) as channel:
        return HealthStub(channel).Check(HealthCheckRequest(service=service), timeout=10).status


def test_compose_refuses_secrets_that_were_left_blank():
    assert "see compose.env.example" in compose_config(DEPLOY / "compose.env.example", exits=1)


def test_compose_publishes_on_loopback_only_and_mounts_files_that_exist(compose):
    assert {port["host_ip"] for each in compose.values() for port in each.get("ports", [])} == {HOST}
    mounts = [mount for each in compose.values() for mount in each.get("volumes", [])]
    assert {os.path.lexists(mount["source"]) for mount in mounts if mount["type"] == "bind"} == {True}


def test_the_image_is_built_from_files_that_are_sent_to_the_builder():
    copies = re.findall(r"(?m)^COPY (?!--from)(.+) \S+$", (DEPLOY / "Dockerfile").read_text())
    copied = {source for line in copies for source in line.split()}
    assert copied == set(re.findall(r"(?m)^!(.+)", (ROOT / ".dockerignore").read_text()))
    assert all((ROOT / source).exists() for source in copied)


def test_the_image_compiles_pythons_own_library(tmp_path):
    [command] = re.findall(r"(?m)^RUN (.*compileall.*)", (DEPLOY / "Dockerfile").read_text())
    env = {"PATH": str(Path(sys.executable).parent), "PYTHONPYCACHEPREFIX": str(tmp_path)}
    subprocess.run(command, shell=True, check=True, env=env)
    assert any(tmp_path.rglob("asyncio/base_events.*.pyc"))


def test_every_variable_is_a_setting(compose, cluster):
    names = {*compose["credit"]["environment"], *compose["gateway"]["environment"]}
    names |= {name for each in cluster["Deployment"].values() for name in from_kubernetes(each, cluster).env}
    settings = {f"WINDFALL_{name.upper()}" for name in Settings.model_fields}
    assert {"WINDFALL_MYSQL_URL"} <= {name for name in names if name.startswith("WINDFALL_")} <= settings


@pytest.mark.parametrize("folder", ["base", "overlays/example", "overlays/with-gateway"])
def test_every_resource_fits_the_schema(built, folder):
    assert {"Deployment", "Job", "NetworkPolicy"} <= set(built[folder])
    for resources in built[folder].values():
        for resource in resources.values():
            kubernetes_validate.validate(resource, OLDEST_KUBERNETES, strict=True)


def test_the_schema_catches_a_misspelt_field(cluster):
    deployment = cluster["Deployment"]["windfall-credit"]
    misspelt = deployment | {"spec": deployment["spec"] | {"replicaz": 2}}
    with pytest.raises(kubernetes_validate.ValidationError):
        kubernetes_validate.validate(misspelt, OLDEST_KUBERNETES, strict=True)


def test_the_gateway_runs_only_if_asked_for_and_gets_no_secret(compose, built, cluster):
    assert compose["gateway"]["profiles"] == ["gateway"]
    assert not [name for names in built["overlays/example"].values() for name in names if "gateway" in name]
    gateway, service = (cluster["Deployment"][f"windfall-{name}"] for name in ("gateway", "credit"))
    for env in (compose["gateway"]["environment"], from_kubernetes(gateway, cluster).env):
        assert "WINDFALL_PEERS" in env and not {"WINDFALL_JWT_SECRETS", "WINDFALL_MYSQL_URL"} & set(env)
    for field in ("image", "securityContext", "lifecycle"):
        assert container_of(gateway)[field] == container_of(service)[field]


def test_only_the_ingress_may_reach_the_gateway_which_may_reach_the_services(cluster):
    own, suite = (cluster["NetworkPolicy"][name]["spec"] for name in ("windfall-http-gateway", "windfall"))
    labels = labels_of(cluster["Deployment"]["windfall-gateway"])
    assert (
        suite["podSelector"]["matchLabels"].items()
        < own["podSelector"]["matchLabels"].items()
        == labels.items()
    )
    ingress = {"namespaceSelector": {"matchLabels": {"windfall/ingress": "true"}}}
    assert own["ingress"] == [{"ports": [{"port": 8080}], "from": [ingress]}]


@pytest.mark.parametrize("service", [*SERVICES, "gateway"])
def test_a_services_resources_select_its_pods_and_no_others(cluster, service):
    name, workloads = f"windfall-{service}", cluster["Deployment"] | cluster["Job"]
    [spread] = cluster["Deployment"][name]["spec"]["template"]["spec"]["topologySpreadConstraints"]
    for selector in (
        cluster["Service"][name]["spec"]["selector"],
        cluster["PodDisruptionBudget"][name]["spec"]["selector"]["matchLabels"],
        spread["labelSelector"]["matchLabels"],
    ):
        assert [each for each in workloads if selector.items() <= labels_of(workloads[each]).items()] == [
            name
        ]
    assert cluster["HorizontalPodAutoscaler"][name]["spec"]["scaleTargetRef"]["name"] == name
    assert cluster["Service"][name]["spec"].get("clusterIP") == (None if service == "gateway" else "None")


def test_the_network_policy_lets_out_every_port_that_the_settings_name(cluster):
    env = from_kubernetes(cluster["Deployment"]["windfall-credit"], cluster).env
    dialled = " ".join(value for name, value in env.items() if not name.endswith("LISTEN"))
    rules = cluster["NetworkPolicy"]["windfall"]["spec"]["egress"]
    allowed = {str(each["port"]) for rule in rules if "to" in rule for each in rule["ports"]}
    assert {"3306"} <= set(re.findall(r":(\d+)\b", dialled)) <= allowed


def audits_in(cluster):
    return {name: each["spec"]["jobTemplate"] for name, each in cluster["CronJob"].items()}


def test_the_audits_run_as_the_services_do_but_with_volumes_of_their_own(cluster):
    service = cluster["Deployment"]["windfall-credit"]
    assert audits_in(cluster).keys() == {"windfall-audit", "windfall-full-audit"}
    for job in audits_in(cluster).values():
        for field in ("image", "envFrom", "securityContext"):
            assert container_of(job)[field] == container_of(service)[field]
        assert cluster["NetworkPolicy"]["windfall"]["spec"]["podSelector"]["matchLabels"].items() <= (
            labels_of(job).items()
        )
        volumes = {each["name"]: each for each in job["spec"]["template"]["spec"]["volumes"]}
        mounts = {each["mountPath"]: volumes[each["name"]] for each in container_of(job)["volumeMounts"]}
        assert "ephemeral" in mounts.pop("/tmp")
        kept = [word.rpartition("/")[0] for word in container_of(job)["args"] if word.startswith("/")]
        assert list(mounts) == kept
        for volume in mounts.values():
            assert volume["persistentVolumeClaim"]["claimName"] in cluster["PersistentVolumeClaim"]


def test_a_service_has_time_to_drain(compose, cluster):
    drain_seconds = 3 * Settings.model_fields["drain_seconds"].default
    deployment = cluster["Deployment"]["windfall-credit"]
    pause_seconds = container_of(deployment)["lifecycle"]["preStop"]["sleep"]["seconds"]
    pod = deployment["spec"]["template"]["spec"]
    assert pod["terminationGracePeriodSeconds"] > pause_seconds + drain_seconds
    assert int(compose["credit"]["stop_grace_period"].removesuffix("s")) > drain_seconds


def test_the_commands_and_variables_of_compose_run_the_demo(stack, compose):
    servers = {"mysql": 3306, "redis": 6379, "kafka": 9092, "zookeeper": 2181}
    assert servers.keys() <= compose.keys()
    containers = {name: from_compose(compose[name]) for name in (*SERVICES, "gateway")}
    network = Loopback(stack, {name: f"{name}:{port}" for name, port in servers.items()}, containers)
    [job] = yaml.safe_load((DEPLOY / "monitoring/prometheus.yml").read_text())["scrape_configs"]
    scraped = dict(target.split(":") for target in job["static_configs"][0]["targets"])

    with running(stack, network, "compose", from_compose(compose["migrate"]), containers) as env:
        run_demo(env, network.translate(compose["cli"]["environment"]["WINDFALL_TARGET"], "cli"))
        for name in SERVICES:
            kind, program, *arguments = compose[name]["healthcheck"]["test"]
            assert (kind, program) == ("CMD", "windfall")
            windfall(*(network.translate(word, name) for word in arguments), env=env)
            assert f'service="{name}"' in page_at(network.port(name, scraped[name]))
            eventually(partial(probes.service, network.port(name, compose[name]["ports"][0]["target"])))
        pages = network.port("query", compose["query"]["ports"][1]["target"])
        assert "<title>" in page_at(pages, "board")
        # Whoever has published the pages must not have published the API with them.
        for path in (path_of("credit.GetBalance"), "/openapi.json", "/console/"):
            assert Http(f"{HOST}:{pages}").send("GET", path).status == 404
        windfall(
            *(network.translate(word, "gateway") for word in compose["gateway"]["healthcheck"]["test"][2:])
        )
        assert_is_gateway(network.port("gateway", compose["gateway"]["ports"][0]["target"]), env)


def test_the_commands_and_variables_of_kubernetes_run_the_demo(stack, cluster, tmp_path):
    servers = {"mysql": 3306, "redis": 6379, "kafka": 9092, "zookeeper": 2181}
    addresses = {name: f"{name}.data:{port}" for name, port in servers.items()}
    network = Loopback(stack, addresses, cluster["Service"])
    containers = {name: from_kubernetes(each, cluster) for name, each in cluster["Deployment"].items()}
    migration = from_kubernetes(cluster["Job"]["windfall-migrate"], cluster)

    with running(stack, network, "kubernetes", migration, containers) as env:
        run_demo(env, env["WINDFALL_PEERS"])
        for job in audits_in(cluster).values():
            arguments = (word.replace("/checkpoint", str(tmp_path)) for word in container_of(job)["args"])
            assert "The books balance" in windfall(*arguments, env=env)
        for service in SERVICES:
            name = f"windfall-{service}"
            for kind in ("startupProbe", "livenessProbe", "readinessProbe"):
                probe = container_of(cluster["Deployment"][name])[kind]["grpc"]
                status = grpc_probe(network.port(name, probe["port"]), probe.get("service", ""))
                assert status == HealthCheckResponse.SERVING
            ports = {each["name"]: each["port"] for each in cluster["Service"][name]["spec"]["ports"]}
            assert f'service="{service}"' in page_at(network.port(name, ports["metrics"]))
            eventually(partial(probes.service, network.port(name, ports["grpc"])))
        assert "<title>" in page_at(network.port("windfall-query", ports["web"]), "board")
        gateway = partial(network.port, "windfall-gateway")
        for kind in ("startupProbe", "livenessProbe", "readinessProbe"):
            probe = container_of(cluster["Deployment"]["windfall-gateway"])[kind]["httpGet"]
            assert page_at(gateway(probe["port"]), probe["path"].removeprefix("/")) == "SERVING\n"
        ports = {
            each["name"]: each["port"] for each in cluster["Service"]["windfall-gateway"]["spec"]["ports"]
        }
        assert_is_gateway(gateway(ports["web"]), env)
        assert 'service="gateway"' in page_at(gateway(ports["metrics"]))
