import json

import pytest
from typer import Typer
from typer.testing import CliRunner

from driver.command import windfall
from windfall.cli.campaign import load
from windfall.cli.simulate import simulate as simulate_command
from windfall.cli.simulate.engine import Workload, run_simulation
from windfall.cli.simulate.rebates import report_rebates
from windfall.cli.simulate.report import build_report
from windfall.cli.simulate.spec import build_spec

CAMPAIGN = """\
campaign: c
awards:
  - {id: lamp, physical: {}, cost: 6900, unit: CNY}
  - {id: mug, physical: {}}
  - {id: pen, physical: {}}
  - {id: ten, credit: {min: 10}}
  - {id: thanks, nothing: {}}
strategies:
  - id: s
    fallback: thanks
    prizes: PRIZES
activities:
  - {id: a, strategy: s, timezone: UTC, begins: 2026-02-01 00:00, skus: [{id: two, draws: 2, price: 10}]}
"""
LAMPS = "[{award: lamp, rate: 100%, stock: 30, release: {begins: 2026-02-01, daily: 10}}]"


@pytest.fixture
def file(tmp_path):
    def write(prizes, limits=""):
        path = tmp_path / "campaign.yaml"
        path.write_text(CAMPAIGN.replace("PRIZES", prizes).replace("{id: a,", "{id: a," + limits))
        return path

    return write


def simulate(path, users, draws, days=None, seed=0):
    spec = build_spec(load(path), "", seed)
    workload = Workload(users, draws, days or spec.paced_days)
    return build_report(spec, workload, run_simulation(spec, workload, lambda done: None))


@pytest.mark.extra
def test_a_million_seeded_draws_fit_the_declared_odds(file):
    rates = {"lamp": "0.003%", "mug": "3%", "pen": "1/3", "ten": "15%", "thanks": "rest"}
    prizes = ", ".join(f"{{award: {award}, rate: {rate}}}" for award, rate in rates.items())
    won = [each.won for each in simulate(file(f"[{prizes}]"), users=10_000, draws=100).prizes]
    expected = [30, 30_000, 1e6 / 3, 150_000]
    expected.append(1e6 - sum(expected))
    assert sum(won) == 1_000_000
    assert sum((n - e) ** 2 / e for n, e in zip(won, expected, strict=True)) < 18.47  # 4 df, p = 0.001


def test_paced_stock_lasts_its_days_and_costs_what_it_is_worth(file):
    report = simulate(file(LAMPS), users=300, draws=1)
    lamp = report.prizes[0]
    assert (report.days, lamp.won, lamp.ran_out_at_draw, lamp.ran_out_time) == (
        3,
        30,
        210,
        "2026-02-03 02:09",
    )
    assert (report.cost, report.credit_paid, report.warnings) == ({"CNY": 207_000}, {}, [])
    assert simulate(file(LAMPS), users=300, draws=1, days=1).prizes[0].won == 10


@pytest.mark.parametrize(("rate", "warnings"), [("40%", 0), ("60%", 1)])
def test_it_warns_when_a_draw_pays_back_more_than_it_costs(file, rate, warnings):
    report = simulate(file(f"[{{award: ten, rate: {rate}}}, {{award: thanks, rate: rest}}]"), 100, 10)
    assert len(report.warnings) == warnings


@pytest.mark.parametrize(
    ("limits", "draws"), [(" daily_limit: 2,", 60), (" draw_cap: 7,", 7), (" draw_cap: 0,", 0)]
)
def test_the_activitys_limits_hold(file, limits, draws):
    report = simulate(file(LAMPS, limits), users=10, draws=30)
    assert report.draws == draws
    assert "let through only" in report.warnings[-1]


def test_the_command_repeats_its_result_and_draws_a_chart(file, tmp_path):
    path = file("[{award: ten, weight: 1}, {award: lamp, weight: 1, stock: 9}]")
    printed = json.loads(windfall("simulate", path, "--users", 50, "--plot", tmp_path / "c.svg", "--json"))
    assert printed["cost"] == simulate(path, 50, 10).cost != simulate(path, 50, 10, seed=1).cost
    assert "Stock left" in (tmp_path / "c.svg").read_text()


def test_an_award_from_outside_the_file_is_named(file):
    assert "award 'car'" in windfall("simulate", file("[{award: car, weight: 1}]"), exits=2)


def test_output_is_utf8_whatever_the_locale(tmp_path):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    path = tmp_path / "c.yaml"
    path.write_text(
        "campaign: c\nawards: [{id: 谢谢, nothing: {}}]\n"
        "strategies: [{id: s, prizes: [{award: 谢谢, rate: 100%}]}]"
    )
    assert "谢谢" in windfall("simulate", path, "--users", 10, env=ascii_only)


def test_a_budget_caps_the_cost_and_says_when_it_runs_out(tmp_path):
    path = tmp_path / "c.yaml"
    path.write_text(
        "campaign: c\nbudgets: [{total: 95}]\nawards: [{id: ten, credit: {min: 10}}]\n"
        "strategies: [{id: s, prizes: [{award: ten, rate: 100%}]}]"
    )
    app = Typer()
    app.command()(simulate_command)
    report = json.loads(CliRunner().invoke(app, [str(path), "--users=5", "--draws=4", "--json"]).stdout)
    assert (report["cost"], report["warnings"]) == (
        {"points": 90},
        ["the budget of points runs out at draw 10."],
    )


@pytest.mark.parametrize(("price", "warnings"), [("{stars: 9}", 1), ("{stars: 9, points: 1}", 0)])
def test_prizes_are_counted_in_the_files_own_units(tmp_path, price, warnings):
    path = tmp_path / "c.yaml"
    path.write_text(
        "campaign: c\nunits: [{id: stars}]\nshop: [{id: i, award: ten, price: 50}]\n"
        "awards: [{id: ten, credit: {min: 10, unit: stars, expires: end of year}}]\n"
        "strategies: [{id: s, prizes: [{award: ten, rate: 100%}]}]\n"
        f"activities: [{{id: a, strategy: s, skus: [{{id: one, draws: 1, price: {price}}}]}}]"
    )
    report = simulate(path, users=5, draws=2)
    assert (report.credit_paid, len(report.warnings)) == ({"stars": 100}, warnings)


@pytest.mark.parametrize(
    ("terms", "earned"),
    [
        ("rewards: [{credit: 10}]", [(14, 140)]),
        ("rewards: [{credit: 10}], caps: [{per: week, credit: 25}]", [(6, 50)]),
        ("rewards: [{credit: 10}, {credit: 7}], caps: [{per: day, credit: 12}]", [(14, 140), (14, 28)]),
        ("rewards: [{credit: 10}, {award: mug}], caps: [{per: week, times: 2}]", [(4, 40), (4, 12)]),
        ("rewards: [{credit: 10}], caps: [{per: week, credit: 10}, {per: ever, times: 2}]", [(2, 20)]),
        ("rewards: [{credit: 10}], task: {total: 250, per: week}", [(2, 20)]),
        ("rewards: [{credit: 10}], task: {times: 8, per: week}", [(0, 0)]),
    ],
)
def test_a_rebate_pays_what_its_caps_and_its_task_allow(tmp_path, terms, earned):
    (path := tmp_path / "c.yaml").write_text(
        "campaign: c\nawards: [{id: mug, physical: {}, cost: 3}]\n"
        f"rebates: [{{id: r, behavior: payment, begins: 2026-02-02, {terms}}}]"  # a Monday
    )
    [report] = report_rebates(load(path), users=1, days=14, amount=100)
    assert [(each.times, each.cost) for each in report.rewards] == earned


@pytest.mark.parametrize("flags", ["--amount=5", "--rebates --activity=a", "--rebates --segment=vip"])
def test_a_flag_that_would_be_ignored_is_refused(file, flags):
    path = file(LAMPS)
    path.write_text(path.read_text() + "rebates: [{id: r, behavior: payment, rewards: [{credit: 1}]}]")
    app = Typer()
    app.command()(simulate_command)
    refusal = CliRunner().invoke(app, [str(path), *flags.split()]).exception
    assert refusal.metadata["field"] == flags.split()[-1].partition("=")[0]
