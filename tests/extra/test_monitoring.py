"""The alert rules, the dashboard and Alertmanager's routes, against each other and what is exported."""

import json
import re
from collections import defaultdict
from contextlib import suppress
from functools import partial
from urllib.request import ProxyHandler, build_opener

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from driver.command import ROOT, windfall
from localstack import SERVICES, StackError, free_port, probes, tool
from localstack.deployment import WINDFALL
from localstack.ports import HOST
from localstack.processes import Program
from windfall.errors import Refusal, WindfallError

FOLDER = ROOT / "deploy/monitoring"
GROUPS = yaml.safe_load((FOLDER / "alerts.yml").read_text())["groups"]
RULES = {rule["alert"]: rule for group in GROUPS for rule in group["rules"]}
DASHBOARD = json.loads((FOLDER / "grafana/dashboards/windfall.json").read_text())
PANELS = [target for panel in DASHBOARD["panels"] for target in panel.get("targets", [])]
EXPRESSIONS = [each["expr"] for each in (*RULES.values(), *PANELS)]
PAGE = (ROOT / "docs/alerts.md").read_text()
ADDED_BY_PROMETHEUS = {"job", "instance"}


def promtool(*arguments):
    return windfall(*arguments, program=tool("promtool"), cwd=FOLDER)


def amtool(*arguments):
    return windfall(*arguments, program=tool("amtool"), cwd=FOLDER)


def needs(expression):
    """Each (metric, label, value) that a query relies on, with None where any will do."""
    for before, metric, selector in re.findall(
        r"(.*?)\b((?:windfall|process)_\w+)(\{.*?\})?", expression, re.DOTALL
    ):
        yield metric, None, None
        grouped = re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", before)))
        matchers = re.findall(r'(\w+)([=!~]+)"(.*?)"', selector)
        for label, operator, value in (*matchers, *((label, "", "") for label in grouped)):
            if label not in ADDED_BY_PROMETHEUS:  # a counter has no series for what has not happened yet
                yield metric, label, value if operator == "=" and not metric.endswith("_total") else None


def exported_at(port):
    with build_opener(ProxyHandler({})).open(f"http://{HOST}:{port}/metrics", timeout=10) as page:
        families = list(text_string_to_metric_families(page.read().decode()))
    found = set()
    for sample in (sample for family in families for sample in family.samples):
        found.add((sample.name, None, None))
        for label, value in sample.labels.items():
            found |= {(sample.name, label, None), (sample.name, label, value)}
    return found


def documented():
    """The needs of the table of metrics. A histogram is looked for by its count."""
    for name, kind, labels in re.findall(r"(?m)^\| `(windfall_\w+)` \| (\w+) \|(.*?)\|", PAGE):
        for label in (None, *re.findall(r"`(\w+)`", labels)):
            yield f"{name}_count" if kind == "histogram" else name, label, None


def test_prometheus_accepts_its_configuration_and_the_rules():
    assert f"{len(RULES)} rules found" in promtool("check", "config", "prometheus.yml")


def test_the_rules_pass_their_cases():
    promtool("test", "rules", "alerts_test.yml")


def test_every_alert_has_a_firing_case_and_a_quiet_one():
    outcomes = defaultdict(set)
    for test in yaml.safe_load((FOLDER / "alerts_test.yml").read_text())["tests"]:
        for case in test["alert_rule_test"]:
            outcomes[case["alertname"]].add(bool(case.get("exp_alerts")))
    assert outcomes == {alert: {True, False} for alert in RULES}


def test_every_alert_has_a_row_in_the_manual():
    rows = dict(re.findall(r"(?m)^\| `(Windfall\w+)` \| (\w+) \|", PAGE))
    assert rows == {alert: rule["labels"]["severity"] for alert, rule in RULES.items()}


def test_rules_and_panels_count_the_same_reasons_as_failures_and_no_refusal():
    lists = re.findall(r'reason[=!]~"(.*?)"', " ".join(EXPRESSIONS))
    [failures] = {frozenset(each.split("|")) - {"OK"} for each in lists}
    assert not any(issubclass(WindfallError.by_reason[reason], Refusal) for reason in failures)


def test_alertmanager_accepts_its_configuration():
    amtool("check-config", "alertmanager.yml")


@pytest.mark.parametrize("severity", sorted({rule["labels"]["severity"] for rule in RULES.values()}))
def test_each_severity_has_a_receiver_of_its_own(severity):
    chosen = amtool("config", "routes", "test", "--config.file=alertmanager.yml", f"severity={severity}")
    assert chosen.strip() == severity


def test_the_dashboards_queries_parse(tmp_path):
    rules = [
        {"record": f"panel_{number}", "expr": panel["expr"].replace("$__rate_interval", "1m")}
        for number, panel in enumerate(PANELS)
    ]
    (tmp_path / "panels.yml").write_text(yaml.safe_dump({"groups": [{"name": "panels", "rules": rules}]}))
    assert f"{len(PANELS)} rules found" in promtool("check", "rules", tmp_path / "panels.yml")


def test_a_legend_names_only_labels_that_its_query_keeps():
    for panel in PANELS:
        outermost = re.search(r"by \((.*?)\)", panel["expr"])
        kept = set(outermost[1].split(", ")) if outermost else ADDED_BY_PROMETHEUS
        assert set(re.findall(r"\{\{(\w+)\}\}", panel["legendFormat"])) <= kept, panel["expr"]


def test_needs_are_read_from_groupings_and_selectors():
    query = 'sum by (a) (rate(windfall_x{b="1", c=~"2", job="j"}[1m])) / max by (d) (windfall_y)'
    assert set(needs(query)) == {
        *(("windfall_x", None, None), ("windfall_x", "a", None)),
        *(("windfall_x", "b", "1"), ("windfall_x", "c", None)),
        *(("windfall_y", None, None), ("windfall_y", "d", None)),
    }


def test_every_metric_and_label_that_is_named_is_exported(stack):
    wanted = {need for expression in EXPRESSIONS for need in needs(expression)} | set(documented())
    variables = [each["query"] for each in DASHBOARD["templating"]["list"]]
    wanted |= {(*pair, None) for pair in re.findall(r"label_values\((\w+), (\w+)\)", " ".join(variables))}
    port, metrics_port = free_port(), free_port()
    env = stack.env | {
        "WINDFALL_NAMESPACE": "monitoring",
        "WINDFALL_LISTEN": f"{HOST}:{port}",
        "WINDFALL_METRICS_LISTEN": f"{HOST}:{metrics_port}",
    }
    windfall("migrate", env=env)
    command = [WINDFALL, "serve", "--insecure", *SERVICES]
    try:
        stack.processes.run(Program("monitored", command, [port], partial(probes.service, port), env, 2))
        windfall("demo", "--target", f"{HOST}:{port}")
        with suppress(StackError):  # gauges take some seconds; the assertion says which never came
            stack.supervisord.wait("monitored", lambda: wanted <= exported_at(metrics_port))
        assert wanted - exported_at(metrics_port) == set()
    finally:
        stack.stop("monitored")
