"""Live winners. Wins are encoded once, onto a chain that each viewer follows at their own pace."""

import asyncio
import json
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import cached_property
from weakref import WeakValueDictionary

from cachetools import FIFOCache, LRUCache
from google.protobuf.json_format import MessageToDict

from windfall.api.activity.v1.events_pb2 import DrawFinished
from windfall.api.query.v1.query_pb2 import WatchWinsResponse
from windfall.errors import Overloaded, Transient
from windfall.events import Subscription
from windfall.query.domain.records import Record, Selection
from windfall.query.events import of_draw
from windfall.query.index import index_of
from windfall.query.messages import live_win
from windfall.query.raffle import find_raffle
from windfall.runtime import App
from windfall.telemetry.metrics import VIEWERS, VIEWERS_DROPPED

log = logging.getLogger(__name__)

LAST_FEW = 20
SLOW_SECONDS = 10
RECALL_SECONDS = 2
WINS_PER_FRAME, FRAMES_PER_SEND = 200, 10  # so that no message is too large for a client
WINS_REMEMBERED = 100_000  # far more than can pass before an event's second copy
IDLE_FEEDS = 1000


class Frame:
    """Some wins, in each of the forms that viewers get."""

    def __init__(self, wins: Sequence[Record]) -> None:
        self.wins = wins
        self.deadline = asyncio.get_running_loop().time() + SLOW_SECONDS
        self.next: Frame | None = None
        self.followed = asyncio.Event()

    @cached_property
    def private(self) -> bytes:
        return WatchWinsResponse(wins=[live_win(win, public=False) for win in self.wins]).SerializeToString()

    @cached_property
    def public(self) -> bytes:
        return WatchWinsResponse(wins=[live_win(win, public=True) for win in self.wins]).SerializeToString()

    @cached_property
    def json(self) -> bytes:
        """The items of an array."""
        wins = WatchWinsResponse.FromString(self.public).wins
        items = [MessageToDict(win, preserving_proto_field_name=True) for win in wins]
        return json.dumps(items, ensure_ascii=False, separators=(",", ":"))[1:-1].encode()


class Feed:
    """One activity's."""

    def __init__(self, feeds: "Feeds") -> None:
        self._feeds = feeds
        self._recent: list[Record] = []
        self._last = Frame([])
        self.is_recalled = False
        self.recalling = asyncio.Lock()

    def publish(self, wins: list[Record]) -> None:
        # A feed can outlast the memory of what was seen, or be newer than it, so the last few go by id.
        recent = {win.id: win for win in (*wins, *self._recent)}.values()
        self._recent = sorted(recent, key=lambda win: win.position)[-LAST_FEW:]
        wins = sorted(filter(self._feeds.is_new, wins), key=lambda win: win.position)
        for start in range(0, len(wins), WINS_PER_FRAME):
            before, self._last = self._last, Frame(wins[start : start + WINS_PER_FRAME])
            before.next = self._last
            before.followed.set()

    async def follow(self, show: Callable[[list[Frame]], Awaitable[None]]) -> None:
        """Until it is cancelled, or the viewer is too slow. One who is behind gets several frames at once."""
        if self._feeds.viewers >= self._feeds.room:
            raise Overloaded("this replica has too many viewers")
        frames, shown = [Frame(self._recent)], self._last
        self._feeds.viewers += 1
        try:
            with VIEWERS.track_inprogress():
                while True:
                    async with asyncio.timeout_at(frames[0].deadline):
                        await show(frames)
                    await shown.followed.wait()
                    frames = []
                    while shown.next and len(frames) < FRAMES_PER_SEND:
                        frames.append(shown := shown.next)
        except TimeoutError:
            VIEWERS_DROPPED.inc()
            raise Overloaded(f"this viewer fell {SLOW_SECONDS} seconds behind") from None
        finally:
            self._feeds.viewers -= 1


class Feeds:
    def __init__(self, app: App) -> None:
        self._app = app
        self.viewers, self.room = 0, app.settings.viewer_room
        self._seen: FIFOCache[str, bool] = FIFOCache(WINS_REMEMBERED)
        self._feeds: WeakValueDictionary[str, Feed] = WeakValueDictionary()  # each lives while it has viewers
        self._lately: LRUCache[str, Feed] = LRUCache(IDLE_FEEDS)  # or is among these

    def of(self, activity_id: str) -> Feed:
        feed = self._feeds.get(activity_id) or Feed(self)
        self._feeds[activity_id] = self._lately[activity_id] = feed
        return feed

    def is_new(self, win: Record) -> bool:
        return win.id not in self._seen and self._seen.setdefault(win.id, True)

    async def open(self, activity_id: str) -> Feed:
        """Wins from before this process started are recalled from the index, if it answers in time."""
        await find_raffle(self._app, activity_id)
        feed = self.of(activity_id)
        with suppress(Transient, TimeoutError):
            async with asyncio.timeout(RECALL_SECONDS), feed.recalling:
                if not feed.is_recalled:
                    wanted = Selection(activity_id=activity_id, is_win=True)
                    feed.publish(await index_of(self._app).search(wanted, (), LAST_FEW))
                    feed.is_recalled = True
        return feed


async def announce(app: App, draws: list[DrawFinished]) -> Sequence[object]:
    wins: dict[str, list[Record]] = defaultdict(list)
    for record in map(of_draw, draws):
        if record.is_win:
            wins[record.activity_id].append(record)
    for activity_id, own in wins.items():
        app.singleton(Feeds).of(activity_id).publish(own)
    return ()


BROADCASTS = (Subscription(DrawFinished, announce),)
