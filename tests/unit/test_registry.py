"""Every list of services that can't be derived from the registry must agree with it."""

import tomllib
from importlib.util import find_spec

import pytest
import yaml

from driver.command import ROOT
from windfall import registry
from windfall.cli import services
from windfall.client import Client
from windfall.runtime import Service

K8S = ROOT / "deploy/k8s/base"


def read_yaml(path):
    return yaml.safe_load((ROOT / path).read_text())


def names_in(peers):
    return [peer.partition("=")[0] for peer in peers.split(",")]


def packages():
    return [path.parent.name for path in ROOT.glob("services/windfall/*/service.py")]


def protos():
    files = [path for path in ROOT.glob("protos/windfall/api/*/v1/*.proto") if path.stem != "admin"]
    return [path.stem for path in files if "\nservice " in path.read_text()]


def client_attributes():
    with Client() as client:
        return [name for name in vars(client) if name != "admin" and not name.startswith("_")]


def import_layer():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
    layers = [layer.split(" | ") for contract in contracts for layer in contract.get("layers", [])]
    return next(layer for layer in layers if "credit" in layer)


def compose_containers():
    commands = [each.get("command") for each in read_yaml("deploy/compose.yaml")["services"].values()]
    return [command[1] for command in commands if command and command[0] == "serve"]


def compose_peers():
    return names_in(read_yaml("deploy/compose.yaml")["x-settings"]["WINDFALL_PEERS"])


def prometheus_targets():
    jobs = read_yaml("deploy/monitoring/prometheus.yml")["scrape_configs"]
    [job] = [job for job in jobs if job["job_name"] == "windfall"]
    return [target.partition(":")[0] for target in job["static_configs"][0]["targets"]]


def kubernetes_resources():
    resources = read_yaml(K8S / "kustomization.yaml")["resources"]
    return [each.removeprefix("services/") for each in resources if each.startswith("services/")]


def kubernetes_folders():
    return [path.parent.name for path in K8S.glob("services/*/kustomization.yaml")]


def kubernetes_peers():
    [config] = read_yaml(K8S / "kustomization.yaml")["configMapGenerator"]
    return names_in(dict(each.split("=", 1) for each in config["literals"])["WINDFALL_PEERS"])


@pytest.mark.parametrize(
    "listed",
    [
        packages,
        protos,
        client_attributes,
        import_layer,
        compose_containers,
        compose_peers,
        prometheus_targets,
        kubernetes_resources,
        kubernetes_folders,
        kubernetes_peers,
    ],
)
def test_it_lists_the_registered_services(listed):
    assert sorted(listed()) == sorted(registry.NAMES)


@pytest.mark.parametrize("registered", registry.SERVICES, ids=registry.NAMES)
def test_a_registration_describes_its_service(registered):
    [service] = services.load([registered.name])
    assert registered == registry.Registration(
        service.name,
        is_audited=find_spec(f"windfall.{service.name}.audit") is not None,
        has_reports=service.figures is not Service.figures,
        consumes_events=bool(service.subscriptions),
        copies_freezes=bool(service.apply_freezes),
        holds_personal_data=bool(service.erase_user),
    )
    assert registered.has_reports == (service.find_request is not Service.find_request)


@pytest.mark.parametrize(
    ("name", "peers"),
    [
        ("activity", "credit strategy"),
        ("award", ""),
        ("credit", ""),
        ("query", "activity award credit strategy"),
        ("rebate", "activity credit"),
        ("redpacket", "credit"),
        ("strategy", "activity award credit"),
    ],
)
def test_a_service_needs_only_the_peers_that_it_needed_in_the_first_release(name, peers):
    [service] = services.load([name])
    assert sorted(service.calls) == peers.split()
