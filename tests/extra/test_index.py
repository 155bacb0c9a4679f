"""What takes too long, or breaks too much, for the scenarios."""

import asyncio
import signal
from datetime import UTC, datetime, timedelta
from http.client import HTTPConnection
from urllib.parse import urlsplit

import aiohttp
import pytest

from tests.harness import eventually
from tests.harness.activities import Fair
from tests.harness.packets import grab, send
from windfall import registry
from windfall.api.activity.v1.events_pb2 import DrawFinished
from windfall.cli import services
from windfall.cli.reindex import rebuild
from windfall.errors import Unavailable
from windfall.query.events import index_events
from windfall.runtime.auditor import Auditor


def test_a_lost_index_is_made_again_from_the_records(spread_suite):
    suite, fair = spread_suite, Fair(spread_suite)
    fair.win()
    connection = HTTPConnection(urlsplit(suite.settings.opensearch_urls[0]).netloc)
    connection.request("DELETE", f"/{suite.settings.namespace}-records-1")
    assert connection.getresponse().status == 200
    assert suite.client.query.get_totals(activity_id=fair.id).totals.draws == 0
    fair.win()
    asyncio.run(rebuild(suite.settings))
    assert suite.client.query.get_totals(activity_id=fair.id).totals.draws == 2


def test_with_the_index_down_grabs_draws_live_wins_and_the_audit_go_on(stack, spread_suite):
    suite, fair, winner = spread_suite, Fair(spread_suite), spread_suite.new()

    async def board():
        async with aiohttp.ClientSession(f"http://{suite.nodes[0].web_address}") as http:
            return await (await http.get("/api/board", params={"activity": fair.id})).json()

    stack.signal("opensearch", signal.SIGKILL)
    try:
        stream = suite.client.query.watch_wins(activity_id=fair.id)
        next(stream)
        fair.grant(winner)
        [prize] = fair.draw(winner).results
        grab(suite, send(suite, 5, 1), winner)
        eventually(lambda: suite.balance(winner) == 5 + prize.amount)
        assert next(stream).wins[0].draw_id == prize.draw_id
        stream.close()
        with pytest.raises(Unavailable):
            suite.client.query.get_totals(activity_id=fair.id)
        shown = asyncio.run(board())
        assert "unavailable" in shown["totals"]["error"] and shown["raffle"]["data"]["odds"]
        assert Auditor(suite.settings, services.load(registry.AUDITED), suite.clock).audit(60).is_proven
    finally:
        stack.start("opensearch")
    suite.wait_for_events()
    assert len(list(suite.client.query.search_records(user_id=winner))) == 2
    assert suite.dead_letters("query") == []


@pytest.mark.parametrize("form", ["real", "spread"])
def test_paging_through_100_000_draws_gives_each_once_while_more_arrive(request, form):
    suite, moment = request.getfixturevalue(f"{form}_suite"), datetime(2026, 1, 1, tzinfo=UTC)

    def put(numbers, prefix="d"):  # 333 share each instant, so that pages end among equals
        draws = [
            DrawFinished(
                draw_id=f"{prefix}{n}",
                user_id=f"u{n % 7000}",
                activity_id="big",
                draw_time=moment + timedelta(n // 333),
            )
            for n in numbers
        ]
        suite.run(index_events(suite.app("query"), draws))

    for start in range(0, 100_000, 5000):
        put(range(start, start + 5000))
    seen = []
    for record in suite.client.query.search_records(activity_id="big", page_size=1000):
        seen.append(record.id)
        if len(seen) % 10_000 == 0:
            # One ahead of all the pages, one tied with the cursor, and one that it has yet to reach.
            put([200_000 + len(seen), 100_000 - len(seen), 7], prefix=f"late{len(seen)}-")
    assert len(set(seen)) == len(seen)
    assert {id for id in seen if id.startswith("d")} == {f"d{n}" for n in range(100_000)}
    assert "late10000-7" in seen
