"""The HTTP server for the pages, the JSON that they fetch, and the WebSocket of live wins."""

import asyncio
import json
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from functools import partial
from http import HTTPStatus
from pathlib import Path

from aiohttp import WSCloseCode, WSMsgType, web
from aiohttp.typedefs import Handler

from windfall.errors import InvalidArgument, Overloaded, WindfallError
from windfall.query.feed.feeds import Feed, Feeds, Frame
from windfall.query.web.board import read_board
from windfall.query.web.lottery import read_public_lottery
from windfall.query.web.traffic import SPANS
from windfall.query.web.winners import read_public_activity
from windfall.rpc.access import Authenticator
from windfall.runtime import App
from windfall.tokens import Keys
from windfall.values import id_problem
from windfall.web import serving
from windfall.wire import TOKEN_HEADER

PAGES = Path(__file__).with_name("pages")
HEARTBEAT_SECONDS = 20
BOARD_ROLES = frozenset({"admin", "support"})

_HTTP_STATUSES = {
    "INVALID_ARGUMENT": HTTPStatus.BAD_REQUEST,
    "UNAUTHENTICATED": HTTPStatus.UNAUTHORIZED,
    "PERMISSION_DENIED": HTTPStatus.FORBIDDEN,
    "NOT_FOUND": HTTPStatus.NOT_FOUND,
}


@asynccontextmanager
async def serving_pages(app: App) -> AsyncIterator[str]:
    """Yields the address that the server listens on."""
    site = web.Application(middlewares=[_errors_as_json])
    site.add_routes(
        [
            web.get("/", _redirect_to_board),
            web.get("/board", partial(_get_page, "board.html")),
            web.get("/winners", partial(_get_page, "winners.html")),
            web.get("/lottery", partial(_get_page, "lottery.html")),
            web.static("/assets", PAGES / "assets"),
            web.get("/api/board", partial(_get_board, app, Authenticator(Keys(app.settings)))),
            web.get("/api/raffle", partial(_get_raffle, app)),
            web.get("/api/lottery", partial(_get_lottery, app)),
            web.get("/api/wins", partial(_stream_wins, app)),
        ]
    )
    app.extend_site(site)
    async with serving(site, app.settings.web_listen, framed=("/winners", "/lottery")) as address:
        yield address


async def _redirect_to_board(request: web.Request) -> web.StreamResponse:
    raise web.HTTPFound("board")


async def _get_page(name: str, request: web.Request) -> web.StreamResponse:
    return web.FileResponse(PAGES / name)


async def _get_board(app: App, authenticator: Authenticator, request: web.Request) -> web.StreamResponse:
    await authenticator.admit({TOKEN_HEADER: request.headers.get(TOKEN_HEADER, "")}, BOARD_ROLES)
    span = _parse_choice(request, "span", SPANS, "1h")
    return web.json_response(
        await read_board(app, request.query.get("activity", "") and _parse_id(request, "activity"), span)
    )


async def _get_raffle(app: App, request: web.Request) -> web.StreamResponse:
    segment = request.query.get("segment", "")
    return web.json_response(await read_public_activity(app, _parse_id(request, "activity"), segment))


async def _get_lottery(app: App, request: web.Request) -> web.StreamResponse:
    return web.json_response(await read_public_lottery(app, _parse_id(request, "id")))


async def _stream_wins(app: App, request: web.Request) -> web.StreamResponse:
    hide_blacklisted = _parse_choice(request, "blacklisted", ("show", "hide"), "show") == "hide"
    feed = await app.singleton(Feeds).open(_parse_id(request, "activity"))
    socket = web.WebSocketResponse(
        heartbeat=2 * HEARTBEAT_SECONDS, compress=False, max_msg_size=1024, timeout=1
    )
    await socket.prepare(request)
    forwarding = asyncio.create_task(_forward_feed(feed, socket, request, hide_blacklisted))
    try:
        while not socket.closed:
            try:
                await socket.receive(HEARTBEAT_SECONDS)  # viewers send nothing, but reading answers pings
            except TimeoutError:
                # A script can't see pings, so the page detects a dead connection by missing these.
                await socket.send_str('{"wins":[]}')
    except ConnectionError:
        pass
    finally:
        forwarding.cancel()
    return socket


async def _forward_feed(
    feed: Feed, socket: web.WebSocketResponse, request: web.Request, hide_blacklisted: bool
) -> None:
    async def send_frames(frames: list[Frame]) -> None:
        wins = b",".join(each.json for each in frames if each.wins)
        incomplete = b"" if feed.is_backfilled else b',"incomplete":true'
        removed_ids = [id for each in frames for id in each.removed_ids]
        removed = b',"removed_ids":%b' % json.dumps(removed_ids).encode() if removed_ids else b""
        await socket.send_frame(b'{"wins":[%b]%b%b}' % (wins, incomplete, removed), WSMsgType.TEXT)

    with suppress(ConnectionError):
        try:
            await feed.follow(f"address {request.remote}", send_frames, hide_blacklisted=hide_blacklisted)
        except Overloaded:
            if request.transport and request.transport.get_write_buffer_size():
                request.transport.abort()  # a close frame would queue behind the unread data
            await socket.close(code=WSCloseCode.TRY_AGAIN_LATER)


def _parse_id(request: web.Request, name: str) -> str:
    if problem := id_problem(id := request.query.get(name, "")):
        raise InvalidArgument(field=name, problem=problem)
    return id


def _parse_choice(request: web.Request, name: str, choices: Collection[str], default: str) -> str:
    if (value := request.query.get(name, default)) not in choices:
        raise InvalidArgument(field=name, problem=f"must be one of {', '.join(choices)}")
    return value


@web.middleware
async def _errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except WindfallError as error:
        # An outage's message is replaced, because it names internal addresses.
        message = error.message if error.code in _HTTP_STATUSES else "unavailable; try again later"
        status = _HTTP_STATUSES.get(error.code, HTTPStatus.SERVICE_UNAVAILABLE)
        return web.json_response({"reason": error.reason, "message": message}, status=status)
