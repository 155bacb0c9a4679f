"""What a new order is made under: the activity, its strategy's version, and the blacklist."""

from collections.abc import Awaitable, Callable
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from async_lru import alru_cache
from pydantic import ValidationError

from windfall.activity.domain.activity import ActivitySpec
from windfall.activity.draws.cap import cap_revision
from windfall.activity.lookups import find_activity
from windfall.concurrency import scatter
from windfall.errors import Outcome, Unavailable, WindfallError
from windfall.raffle.codec import decode_version
from windfall.raffle.published import PublishedVersion
from windfall.runtime import App
from windfall.values import Micros

MAX_CACHED_VERSIONS = 128


class DrawOrderSpec(NamedTuple):
    activity: ActivitySpec
    version: int
    budgeted: bool
    cap_revision: int
    began_at: Micros
    published: PublishedVersion | None = None  # None if only the strategy service can roll the order
    blacklisted: bool = False


class SpecRequest(NamedTuple):
    activity_id: str
    segments: frozenset[str]
    user_id: str


async def read_specs(app: App, wanted: list[SpecRequest]) -> list[Outcome[DrawOrderSpec]]:
    """A spec for each activity and user. Callers share a read that starts after they arrive, so each sees
    every change that was made before its call."""
    began_at = app.clock()

    async def read(activity_id: str, own: list[SpecRequest]) -> list[Outcome[DrawOrderSpec]]:
        try:
            activity = await find_activity(app, activity_id)
            blank = DrawOrderSpec(activity, 0, False, await cap_revision(app, activity), began_at)
            if not (activity.audience or activity.segment_odds):
                return await _with_version(app, blank, own)
            # Users are told apart only by the segments that matter here, so that few calls serve them all.
            named = frozenset((*activity.audience, *dict(activity.segment_odds)))
            return await scatter(
                own,
                lambda each: each.segments & named,
                lambda segments, alike: _with_version(
                    app, blank._replace(activity=activity.as_seen_by(segments)), alike
                ),
            )
        except WindfallError as error:
            return [error] * len(own)

    return await scatter(wanted, attrgetter("activity_id"), read)


async def _with_version(
    app: App, blank: DrawOrderSpec, own: list[SpecRequest]
) -> list[Outcome[DrawOrderSpec]]:
    activity = blank.activity
    current = await app.peers.strategy.get_current_version(
        strategy_id=activity.strategy_id, campaign=activity.campaign, user_ids=[each.user_id for each in own]
    )
    spec = blank._replace(version=current.version, budgeted=current.budgeted)
    if not current.blacklisted:  # release 0.1.0 doesn't say
        return [spec] * len(own)
    published = await version_with_seed(app, activity.strategy_id, current.version)
    specs = [spec._replace(published=published, blacklisted=each) for each in (False, True)]
    return [specs[blacklisted] for blacklisted in current.blacklisted]


async def version_with_seed(app: App, strategy_id: str, number: int) -> PublishedVersion | None:
    """None if only the strategy service can roll it. A version never changes, so it is cached."""
    try:
        return await app.singleton(_cached_versions)(strategy_id, number)
    except Unavailable as error:
        if isinstance(cause := error.__cause__, WindfallError) and cause.code == "UNIMPLEMENTED":
            return None  # from release 0.1.0
        raise


def _cached_versions(app: App) -> Callable[[str, int], Awaitable[PublishedVersion | None]]:
    return alru_cache(MAX_CACHED_VERSIONS)(partial(_fetch_version, app))


async def _fetch_version(app: App, strategy_id: str, number: int) -> PublishedVersion | None:
    reply = await app.peers.strategy.get_version_with_seed(strategy_id=strategy_id, version=number)
    if not reply.HasField("version"):
        return None
    found = reply.version
    try:
        version = decode_version(found.plan, found.awards, bytes.fromhex(found.seed))
    except ValidationError:  # it has a rule of a later release
        return None
    return PublishedVersion(
        strategy_id,
        number,
        found.create_time.ToMicroseconds(),
        version,
        {award.id: award for award in found.awards},
        found.rules_commitment,
        found.ByteSize(),
    )
