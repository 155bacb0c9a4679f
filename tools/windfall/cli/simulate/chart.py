"""Charting a simulation: the actual and declared odds, the stock left, and the cost so far."""

from pathlib import Path

import matplotlib
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from windfall.cli.simulate.engine import SimulationResult, Snapshot
from windfall.cli.simulate.report import SimulationReport

MAX_PRIZES_SHOWN = 20
_FONTS = ("DejaVu Sans", "Noto Sans CJK SC", "PingFang SC", "Microsoft YaHei", "WenQuanYi Micro Hei")


def draw_chart(report: SimulationReport, result: SimulationResult, path: Path) -> None:
    installed = font_manager.get_font_names()
    style = {"text.parse_math": False, "font.family": [font for font in _FONTS if font in installed]}
    with matplotlib.rc_context(style):  # type: ignore[arg-type]
        figure = Figure(figsize=(15, 4.8), layout="constrained")
        figure.suptitle(f"{report.activity_id}: {report.draws:,} draws by {report.users:,} users")
        odds, stock, cost = figure.subplots(1, 3)
        _plot_odds(odds, report)
        _plot_stock(stock, report, result.snapshots)
        _plot_cost(cost, report, result.snapshots)
        for axes in (odds, stock, cost):
            axes.xaxis.set_major_formatter("{x:g}" if axes is odds else EngFormatter(sep=""))
            axes.spines[["top", "right"]].set_visible(False)
            if handles := axes.lines or axes.containers:
                axes.legend(handles, [each.get_label() for each in handles], frameon=False)
        figure.savefig(path, dpi=120)


def _plot_odds(axes: Axes, report: SimulationReport) -> None:
    prizes = [each for each in report.prizes if each.won or each.declared][:MAX_PRIZES_SHOWN]
    positions = range(len(prizes))
    axes.barh(
        [n - 0.2 for n in positions], [100 * p.declared for p in prizes], 0.4, label="declared", color="0.7"
    )
    axes.barh([n + 0.2 for n in positions], [100 * p.overall for p in prizes], 0.4, label="overall")
    axes.set_yticks(positions, [each.prize_id for each in prizes])
    axes.set(title="Odds", xlabel="% of draws", xscale="log")
    axes.invert_yaxis()


def _plot_stock(axes: Axes, report: SimulationReport, snapshots: list[Snapshot]) -> None:
    stocks = {each.award_id: each.stock for each in report.prizes if each.stock}
    for award_id, total in list(stocks.items())[:MAX_PRIZES_SHOWN]:
        left = [100 - 100 * each.taken[award_id] / total for each in snapshots]
        axes.plot([each.draws for each in snapshots], left, label=award_id)
    axes.set(title="Stock left", xlabel="draws", ylabel="%", ylim=(-2, 102))


def _plot_cost(axes: Axes, report: SimulationReport, snapshots: list[Snapshot]) -> None:
    last = snapshots[-1]
    unit_costs = {p.prize_id: (p.cost - last.paid[p.prize_id]) // p.won for p in report.prizes if p.won}
    for unit in report.cost:
        prizes = [each.prize_id for each in report.prizes if each.unit == unit and each.won]
        costs = [sum(at.paid[id] + at.won[id] * unit_costs[id] for id in prizes) for at in snapshots]
        axes.plot([each.draws for each in snapshots], costs, label="CNY, in fen" if unit == "CNY" else unit)
    axes.set(title="Cost so far", xlabel="draws")
    axes.yaxis.set_major_formatter("{x:,.0f}")
