"""Each activity's feed: a linked list of frames, encoded once, that each viewer follows at their own pace."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

from cachetools import FIFOCache, LRUCache
from google.protobuf.json_format import MessageToDict

from windfall.api.query.v1.query_pb2 import WatchWinsResponse
from windfall.errors import Overloaded, Transient
from windfall.query.domain.masks import public_draw_id
from windfall.query.domain.records import Record, RecordFilter, Removal, is_removed
from windfall.query.feed.activities import find_public_activity
from windfall.query.feed.messages import live_win_message
from windfall.query.feed.viewers import Viewers
from windfall.query.index import index_of
from windfall.query.index.removals import by_key, find_removed
from windfall.query.tables import removals
from windfall.runtime import App
from windfall.store.polls import has_rows
from windfall.telemetry.metrics import VIEWERS_DROPPED
from windfall.values import MINUTE

RECENT_WINS = 20  # what a new viewer gets first
KEPT_WINS = 100  # more than a screen shows, so that any win on one can be taken off it
MAX_BACKFILL_READS = 50  # of KEPT_WINS each, to get past the wins that have been removed
# A replica remembers the removals of this long. An older win's event is checked against the table.
FRESH_REMOVALS = MINUTE
MAX_LAG_SECONDS = 10  # a viewer who is further behind is dropped
BACKFILL_TIMEOUT_SECONDS = 2
WINS_PER_FRAME, FRAMES_PER_SEND = 200, 10  # so that no message is too large for a client
MAX_SEEN_WINS = 100_000  # far more than can arrive between an event and its duplicate
MAX_IDLE_FEEDS = 1000


class Frame:
    """A batch of wins. Each of its encodings is made once, and shared by all viewers."""

    def __init__(self, wins: Sequence[Record], removed_ids: Sequence[str] = ()) -> None:
        self.wins, self.removed_ids = wins, removed_ids
        self.deadline = asyncio.get_running_loop().time() + MAX_LAG_SECONDS
        self.next: Frame | None = None
        self.has_next = asyncio.Event()

    @cached_property
    def without_blacklisted(self) -> "Frame":
        return Frame([win for win in self.wins if not win.is_blacklisted], self.removed_ids)

    @cached_property
    def private(self) -> bytes:
        wins = [live_win_message(win, public=False) for win in self.wins]
        return WatchWinsResponse(wins=wins, removed_ids=self.removed_ids).SerializeToString()

    @cached_property
    def public(self) -> bytes:
        wins = [live_win_message(win, public=True) for win in self.wins]
        return WatchWinsResponse(wins=wins, removed_ids=self.removed_ids).SerializeToString()

    @cached_property
    def json(self) -> bytes:
        """The items of a JSON array, without the brackets, so that frames can be joined."""
        wins = WatchWinsResponse.FromString(self.public).wins
        items = [MessageToDict(win, preserving_proto_field_name=True) for win in wins]
        return json.dumps(items, ensure_ascii=False, separators=(",", ":"))[1:-1].encode()


class Feed:
    """One activity's recent wins, and the end of its list of frames."""

    def __init__(self, feeds: "Feeds") -> None:
        self._feeds = feeds
        self._recent: list[Record] = []
        self._recent_without_blacklisted: list[Record] = []  # so that a flood of those pushes no winner out
        self._removed_ids: list[str] = []  # the latest, for a viewer who was away when they were sent
        self._last = Frame([])
        self.is_backfilled = False
        self.backfill_lock = asyncio.Lock()

    def publish(self, wins: list[Record]) -> None:
        self._recent = _latest(*wins, *self._recent)
        self._recent_without_blacklisted = _latest(
            *(win for win in wins if not win.is_blacklisted), *self._recent_without_blacklisted
        )
        wins = sorted(filter(self._feeds.is_new, wins), key=lambda win: win.position)
        for start in range(0, len(wins), WINS_PER_FRAME):
            self._append(Frame(wins[start : start + WINS_PER_FRAME]))

    def remove(self, removals: Mapping[tuple[str, str], Removal]) -> None:
        kept = *self._recent, *self._recent_without_blacklisted
        if gone := {win.id for win in kept if is_removed(win, removals)}:
            self._recent = [win for win in self._recent if win.id not in gone]
            self._recent_without_blacklisted = [
                win for win in self._recent_without_blacklisted if win.id not in gone
            ]
            removed_ids = sorted(map(public_draw_id, gone))
            self._removed_ids = [*self._removed_ids, *removed_ids][-2 * KEPT_WINS :]
            self._append(Frame([], removed_ids))

    def _append(self, frame: Frame) -> None:
        before, self._last = self._last, frame
        before.next = frame
        before.has_next.set()

    async def follow(
        self,
        caller: str,
        send_frames: Callable[[list[Frame]], Awaitable[None]],
        *,
        hide_blacklisted: bool = False,
    ) -> None:
        """Sends frames until cancelled or the viewer is too slow. A viewer who is behind gets several."""
        recent = self._recent_without_blacklisted if hide_blacklisted else self._recent
        frames, last_sent = [Frame(recent[-RECENT_WINS:], self._removed_ids)], self._last
        async with self._feeds.viewers.admit(caller, self._feeds.max_viewers):
            try:
                while True:
                    async with asyncio.timeout_at(frames[0].deadline):
                        await send_frames(
                            [each.without_blacklisted for each in frames] if hide_blacklisted else frames
                        )
                    await last_sent.has_next.wait()
                    frames = []
                    while last_sent.next and len(frames) < FRAMES_PER_SEND:
                        frames.append(last_sent := last_sent.next)
            except TimeoutError:
                VIEWERS_DROPPED.inc()
                raise Overloaded(f"this viewer fell {MAX_LAG_SECONDS} seconds behind") from None


class Feeds:
    """All the feeds of one replica."""

    def __init__(self, app: App) -> None:
        self._app = app
        self.viewers, self.max_viewers = Viewers(), app.settings.viewer_room
        self._seen: FIFOCache[str, bool] = FIFOCache(MAX_SEEN_WINS)
        # A feed lives while it has viewers, or is among the recently used.
        self._feeds: WeakValueDictionary[str, Feed] = WeakValueDictionary()
        self._recently_used: LRUCache[str, Feed] = LRUCache(MAX_IDLE_FEEDS)
        self._fresh_removals: dict[tuple[str, str], Removal] = {}
        self._removals_read_at = app.clock()

    def feed_of(self, activity_id: str) -> Feed:
        feed = self._feeds.get(activity_id) or Feed(self)
        self._feeds[activity_id] = self._recently_used[activity_id] = feed
        return feed

    def is_new(self, win: Record) -> bool:
        return win.id not in self._seen and self._seen.setdefault(win.id, True)

    async def without_removed(self, wins: list[Record]) -> list[Record]:
        """The event of a win can arrive after the win has been removed."""
        oldest_fresh = self._removals_read_at - FRESH_REMOVALS // 2
        old = [win for win in wins if win.created_at < oldest_fresh]
        removed = await find_removed(self._app.store, old)
        fresh = self._fresh_removals
        return [win for win in wins if win.id not in removed and not (fresh and is_removed(win, fresh))]

    async def read_removals(self) -> None:
        """It reads some again, as one can commit late, and a win can have been on its way into a feed."""
        catalog, now, since = (
            self._app.store.catalog,
            self._app.clock(),
            self._removals_read_at - FRESH_REMOVALS,
        )
        found = []
        if await has_rows(catalog, removals, f"created_at >= {since:d}"):
            found = await catalog.read(lambda view: view.select(removals, removals.c.created_at >= since))
        self._fresh_removals, self._removals_read_at = by_key(found), now
        for feed in list(self._feeds.values()) if found else ():
            feed.remove(self._fresh_removals)

    async def open(self, activity_id: str) -> Feed:
        """Backfills the wins from before this process started, if the index answers in time."""
        await find_public_activity(self._app, activity_id)
        feed = self.feed_of(activity_id)
        with suppress(Transient, TimeoutError):
            async with asyncio.timeout(BACKFILL_TIMEOUT_SECONDS), feed.backfill_lock:
                if not feed.is_backfilled:
                    feed.publish(await self._read_recent_wins(activity_id))
                    feed.is_backfilled = True
        return feed

    async def _read_recent_wins(self, activity_id: str) -> list[Record]:
        record_filter = RecordFilter(activity_id=activity_id, is_win=True)
        wins = await self._read_shown(record_filter)
        if any(win.is_blacklisted for win in wins):
            wins += await self._read_shown(record_filter._replace(hide_blacklisted=True))
        return wins

    async def _read_shown(self, record_filter: RecordFilter) -> list[Record]:
        shown: list[Record] = []
        after: tuple[Any, ...] = ()
        for _ in range(MAX_BACKFILL_READS):
            found = await index_of(self._app).search(record_filter, after, KEPT_WINS)
            removed = await find_removed(self._app.store, found)
            shown += (win for win in found if win.id not in removed)
            if len(shown) >= RECENT_WINS or len(found) < KEPT_WINS:
                break
            after = found[-1].position
        return shown


async def remove_from_feeds(app: App) -> bool:
    """The worker that takes voided wins, and those of erased users, off this replica's feeds."""
    await app.singleton(Feeds).read_removals()
    return False


def _latest(*wins: Record) -> list[Record]:
    """Repeats go by id, as `is_new` may have forgotten a recent win, or seen it before its feed existed."""
    return sorted({win.id: win for win in wins}.values(), key=lambda win: win.position)[-KEPT_WINS:]
