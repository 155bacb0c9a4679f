"""The data of the operators' board. Each panel loads alone, so that an outage leaves the others working."""

import asyncio
from collections import Counter
from collections.abc import Awaitable
from typing import Any

from windfall.api.admin.v1.admin_pb2 import DEAD_LETTER_STATE_WAITING
from windfall.errors import WindfallError
from windfall.query.cache import briefly_cached
from windfall.query.domain.records import RecordFilter, RecordKind
from windfall.query.index import index_of
from windfall.query.totals.count import count_totals
from windfall.registry import CONSUMERS
from windfall.runtime import App
from windfall.toggles.declared import DECLARED
from windfall.values import HOUR, MINUTE, SECOND

PANEL_TIMEOUT_SECONDS = 8
MAX_DEAD_LETTERS = 20
# For each span of the traffic chart: the length of a step, and the number of steps.
SPANS = {"5m": (5 * SECOND, 60), "1h": (MINUTE, 60), "24h": (30 * MINUTE, 48), "30d": (12 * HOUR, 60)}


@briefly_cached
async def read_board(app: App, activity_id: str, span: str) -> dict[str, Any]:
    activities = await _load_panel(_activities(app))
    activity_id = activity_id or next((each["id"] for each in activities.get("data", ())), "")
    panels: dict[str, Awaitable[object]] = {"traffic": _traffic(app, activity_id, span)}
    if activity_id:
        # Shielded, so that the next refresh joins a slow count, and doesn't start it again.
        panels |= {
            "totals": asyncio.shield(_totals(app, activity_id)),
            "raffle": _odds_and_stock(app, activity_id),
        }
    letters = asyncio.gather(*(_load_panel(_dead_letters(app, service)) for service in CONSUMERS))
    return {
        "activity_id": activity_id,
        "activities": activities,
        "toggles": _toggles(app),
        **dict(zip(panels, await asyncio.gather(*map(_load_panel, panels.values())), strict=True)),
        "dead_letters": dict(zip(CONSUMERS, await letters, strict=True)),
    }


async def _load_panel(reading: Awaitable[object]) -> dict[str, Any]:
    try:
        return {"data": await asyncio.wait_for(reading, PANEL_TIMEOUT_SECONDS)}
    except WindfallError as error:
        return {"error": error.message}
    except TimeoutError:
        return {"error": f"no answer in {PANEL_TIMEOUT_SECONDS} seconds"}


async def _activities(app: App) -> list[dict[str, str]]:
    listed = app.peers.activity.list_activities(page_size=1000)
    return [{"id": each.id, "title": each.title or each.id} async for each in listed]


async def _traffic(app: App, activity_id: str, span: str) -> object:
    """Grabs belong to no activity, so those of every packet are counted."""
    step, steps = SPANS[span]
    now = app.clock()
    starts = range(now - now % step - (steps - 1) * step, now + 1, step)

    async def series(record_filter: RecordFilter) -> list[int]:
        counts: Counter[int] = Counter()
        for group in await index_of(app).group(record_filter, step):
            counts[group.begins] += group.records
        return [counts[start] for start in starts]

    return {
        "begin_ms": starts[0] // 1000,
        "step_ms": step // 1000,
        "draws": await series(RecordFilter((RecordKind.DRAW,), starts[0], activity_id=activity_id)),
        "grabs": await series(RecordFilter((RecordKind.GRAB,), starts[0])),
    }


@briefly_cached
async def _totals(app: App, activity_id: str) -> object:
    totals = await count_totals(index_of(app), RecordFilter(activity_id=activity_id))
    return {
        "players": totals.players,
        "draws": totals.wins.total(),
        "exchanges": totals.exchanges,
        "paid": {unit: str(amount) for unit, amount in sorted(totals.paid.items())},
    }


async def _odds_and_stock(app: App, activity_id: str) -> object:
    found = await app.peers.activity.get_activity(activity_id=activity_id)
    odds = await app.peers.strategy.get_odds(strategy_id=found.activity.strategy_id, observe=True)
    skus = [each async for each in app.peers.activity.list_skus(activity_id=activity_id)]
    prizes = [(prize.award.title or prize.prize_id, prize) for prize in odds.prizes]
    stock = [
        ("prize", title, prize.stock_left, prize.stock) for title, prize in prizes if prize.HasField("stock")
    ]
    stock += [
        ("SKU", each.sku.id, each.stock_left, each.sku.stock) for each in skus if each.HasField("stock_left")
    ]
    return {
        "state": "open" if found.open_now else "paused" if found.HasField("pause") else "not open",
        "version": odds.version,
        "ordinary_draws": odds.ordinary_draws,
        "odds": [
            {
                "title": title,
                "rate": prize.rate,
                "share": prize.weight / odds.total_weight,
                "picked": prize.observed.picked,
                "won": prize.observed.won,
            }
            for title, prize in prizes
        ],
        "stock": [dict(zip(("kind", "title", "left", "total"), each, strict=True)) for each in stock],
    }


def _toggles(app: App) -> object:
    texts = app.toggles.texts
    values = {key: toggle.default for key, toggle in DECLARED.items()} | texts
    return [{"key": key, "value": value, "overridden": key in texts} for key, value in values.items()]


async def _dead_letters(app: App, service: str) -> object:
    letters = []
    async for letter in app.peers.admin.list_dead_letters(service=service, state=DEAD_LETTER_STATE_WAITING):
        event = letter.envelope.type.rpartition(".")[2]
        letters.append(
            {"id": letter.id, "event": event, "user_id": letter.envelope.key, "error": letter.error}
        )
        if len(letters) > MAX_DEAD_LETTERS:
            break
    return {"letters": letters[:MAX_DEAD_LETTERS], "has_more": len(letters) > MAX_DEAD_LETTERS}
