"""What the board shows. Each part stands alone, so that it is of most use when something is down."""

import asyncio
from collections import Counter
from collections.abc import Awaitable
from typing import Any

from windfall.api.admin.v1.admin_pb2 import DEAD_LETTER_STATE_WAITING
from windfall.errors import WindfallError
from windfall.query.cache import briefly_cached
from windfall.query.count import count
from windfall.query.domain.records import Kind, Selection
from windfall.query.index import index_of
from windfall.runtime import App
from windfall.toggles.declared import DECLARED
from windfall.values import CONSUMERS, HOUR, MINUTE, SECOND

PART_SECONDS = 8
LETTERS_SHOWN = 20
# Each span's step, and how many of them it has.
SPANS = {"5m": (5 * SECOND, 60), "1h": (MINUTE, 60), "24h": (30 * MINUTE, 48), "30d": (12 * HOUR, 60)}


@briefly_cached
async def board(app: App, activity_id: str, span: str) -> dict[str, Any]:
    activities = await _part(_activities(app))
    activity_id = activity_id or next((each["id"] for each in activities.get("data", ())), "")
    parts: dict[str, Awaitable[object]] = {"traffic": _traffic(app, activity_id, span)}
    if activity_id:
        # Shielded, so that the next refresh joins a slow count, and doesn't start it again.
        parts |= {"totals": asyncio.shield(_totals(app, activity_id)), "raffle": _raffle(app, activity_id)}
    letters = asyncio.gather(*(_part(_dead_letters(app, service)) for service in CONSUMERS))
    return {
        "activity_id": activity_id,
        "activities": activities,
        "toggles": _toggles(app),
        **dict(zip(parts, await asyncio.gather(*map(_part, parts.values())), strict=True)),
        "dead_letters": dict(zip(CONSUMERS, await letters, strict=True)),
    }


async def _part(reading: Awaitable[object]) -> dict[str, Any]:
    try:
        return {"data": await asyncio.wait_for(reading, PART_SECONDS)}
    except WindfallError as error:
        return {"error": error.message}
    except TimeoutError:
        return {"error": f"no answer in {PART_SECONDS} seconds"}


async def _activities(app: App) -> list[dict[str, str]]:
    listed = app.peers.activity.list_activities(page_size=1000)
    return [{"id": each.id, "title": each.title or each.id} async for each in listed]


async def _traffic(app: App, activity_id: str, span: str) -> object:
    """Grabs belong to no activity, so those of every packet are counted."""
    step, steps = SPANS[span]
    now = app.clock()
    starts = range(now - now % step - (steps - 1) * step, now + 1, step)

    async def series(wanted: Selection) -> list[int]:
        counts: Counter[int] = Counter()
        for group in await index_of(app).group(wanted, step):
            counts[group.begins] += group.records
        return [counts[start] for start in starts]

    return {
        "begin_ms": starts[0] // 1000,
        "step_ms": step // 1000,
        "draws": await series(Selection((Kind.DRAW,), starts[0], activity_id=activity_id)),
        "grabs": await series(Selection((Kind.GRAB,), starts[0])),
    }


@briefly_cached
async def _totals(app: App, activity_id: str) -> object:
    totals = await count(index_of(app), Selection(activity_id=activity_id))
    return {
        "players": totals.players,
        "draws": totals.wins.total(),
        "exchanges": totals.exchanges,
        "paid": {unit: str(amount) for unit, amount in sorted(totals.paid.items())},
    }


async def _raffle(app: App, activity_id: str) -> object:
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
        if len(letters) > LETTERS_SHOWN:
            break
    return {"letters": letters[:LETTERS_SHOWN], "has_more": len(letters) > LETTERS_SHOWN}
