"""What takes too long, or breaks too much, for the scenarios."""

import asyncio
import json
import signal
from contextlib import closing, nullcontext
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
from windfall.cli.maintenance.reindex import rebuild
from windfall.errors import Unavailable
from windfall.events.consumer import MAX_ATTEMPTS_ALONE
from windfall.query.domain.records import Record, RecordFilter, RecordKind
from windfall.query.events import index_events
from windfall.query.index import index_of, opensearch
from windfall.query.index.archive import archive_records
from windfall.runtime.auditor import Auditor
from windfall.store import Store
from windfall.store.archives import Archive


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


def test_an_archived_campaign_leaves_the_index_and_takes_no_other_records(spread_suite):
    suite, fair, other = spread_suite, Fair(spread_suite), Fair(spread_suite)
    fair.win(), other.win()
    until = suite.clock()
    later = fair.win()
    dropped = asyncio.run(drop_records(suite, Archive(fair.id, until)))
    asyncio.run(rebuild(suite.settings))
    found = [list(suite.client.query.search_records(campaign=each.id)) for each in (fair, other)]
    assert (dropped, [record.user_id for record in found[0]], len(found[1])) == (1, [later["user_id"]], 1)


async def drop_records(suite, archive):
    with closing(Store(suite.settings, suite.app("query").store.schema)) as store:
        return await archive_records(suite.settings, store, archive)


def alias(action):
    return "/_aliases", {"actions": [{action: {"index": "spread-records-1", "alias": "spread-records"}}]}


@pytest.mark.parametrize(
    ("harm", "mend", "readable"),
    [
        ([("/spread-records-1/_close", None)], ("/spread-records-1/_open", None), False),
        ([alias("remove")], alias("add"), False),
        (
            [("/other/_doc", {}), ("/other/_alias/spread-records", None)],
            ("/_aliases", {"actions": [{"remove_index": {"index": "other"}}]}),
            True,
        ),
    ],
    ids=["closed", "lost-alias", "alias-of-two"],
)
def test_an_index_that_takes_no_writes_is_an_outage(spread_suite, caplog, harm, mend, readable):
    suite, fair = spread_suite, Fair(spread_suite)

    def post(path, body):
        connection = HTTPConnection(urlsplit(suite.settings.opensearch_urls[0]).netloc)
        text = None if body is None else json.dumps(body)
        connection.request("POST", path, text, {"content-type": "application/json"})
        assert connection.getresponse().status < 300

    fair.win()
    for request in harm:
        post(*request)
    try:
        fair.draw(fair.player())
        eventually(lambda: sum("OpenSearch:" in each for each in caplog.messages) > MAX_ATTEMPTS_ALONE)
        with nullcontext() if readable else pytest.raises(Unavailable):
            assert suite.client.query.get_totals(activity_id=fair.id).totals.draws == 1
    finally:
        post(*mend)
    suite.wait_for_events()
    assert suite.client.query.get_totals(activity_id=fair.id).totals.draws == 2
    assert suite.dead_letters("query") == []


@pytest.mark.parametrize("fault", [{"amount": 10**30}, {"title": "x" * 40_000}], ids=["amount", "title"])
def test_a_record_that_can_never_be_indexed_is_no_outage(spread_suite, fault):
    record = Record("ann", "faulty", RecordKind.DRAW, 1, **fault)
    with pytest.raises(ValueError, match="refused record faulty"):
        spread_suite.run(index_of(spread_suite.app("query")).put([record]))


def test_an_index_that_an_earlier_release_made_is_read_and_gains_the_new_field(spread_suite, monkeypatch):
    settings = spread_suite.settings.model_copy(update={"namespace": "earlier"})
    old, new = Record("ann", "old", RecordKind.DRAW, 1), Record("bo", "new", RecordKind.DRAW, 2)
    source = {name: value for name, value in old._asdict().items() if name != "is_blacklisted"}

    async def upgrade():
        index = opensearch.OpenSearchIndex(settings)
        with monkeypatch.context() as patch:
            patch.delitem(opensearch._MAPPINGS["properties"], "is_blacklisted")
            await index._create()
        await index._client.index(index=index._alias, body=source, params={"refresh": "true"})
        await index.put([new._replace(is_blacklisted=True)])
        found = [await index.search(RecordFilter(hide_blacklisted=hide), (), 9) for hide in (False, True)]
        await index.close()
        return found

    assert asyncio.run(upgrade()) == [[new._replace(is_blacklisted=True), old], [old]]


def test_with_the_index_down_grabs_draws_live_wins_and_the_audit_go_on(stack, spread_suite):
    suite, fair, winner = spread_suite, Fair(spread_suite), spread_suite.new()

    async def board():
        async with aiohttp.ClientSession(f"http://{suite.nodes[0].web_address}") as http:
            return await (await http.get("/api/board", params={"activity": fair.id})).json()

    stack.signal("opensearch", signal.SIGKILL)
    try:
        stream = suite.client.query.watch_wins(activity_id=fair.id)
        assert next(stream).incomplete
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
