"""Which pages may call: the gateway's own, and those of the listed origins."""

from collections.abc import Collection
from dataclasses import dataclass

from aiohttp import web
from aiohttp.typedefs import Handler

from windfall.errors import PermissionDenied, WindfallError
from windfall.gateway.failures import error_response
from windfall.gateway.upstream import PASSED_HEADERS

_LOOPBACK_NAMES = "127.0.0.1", "localhost", "[::1]"
_PROTOCOL_HEADERS = "connect-protocol-version", "connect-timeout-ms", "connect-content-encoding"
_PREFLIGHT_ANSWER = {
    "access-control-allow-methods": "GET, POST",
    "access-control-allow-headers": ", ".join(
        (
            *_PROTOCOL_HEADERS,
            "content-type",
            "content-encoding",
            "x-user-agent",
            "tracestate",
            *PASSED_HEADERS,
        )
    ),
    "access-control-max-age": "7200",
}


@dataclass(frozen=True)
class Origins:
    listed: Collection[str]
    loopback_only: bool = False  # for a suite that asks for no token

    def guard(self, handler: Handler) -> Handler:
        """The handler runs only for a caller that may call. Its WindfallError becomes the answer."""

        async def guarded(request: web.Request) -> web.StreamResponse:
            try:
                self._check(request)
                if request.method == "OPTIONS":
                    return web.Response(status=204, headers=_PREFLIGHT_ANSWER)
                return await handler(request)
            except WindfallError as error:
                return error_response(error)

        return guarded

    async def add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        if (origin := request.headers.get("origin", "")) in self.listed:
            response.headers["access-control-allow-origin"] = origin
            response.headers["access-control-expose-headers"] = "retry-after"
        if self.listed:
            response.headers.add("vary", "origin")

    def _check(self, request: web.Request) -> None:
        # Another site can point its own name at 127.0.0.1, and a browser then takes the two for one origin.
        if self.loopback_only and not any(
            request.host == name or request.host.startswith(f"{name}:") for name in _LOOPBACK_NAMES
        ):
            raise PermissionDenied(why="this suite asks for no token, so call it as 127.0.0.1 or localhost")
        origin, site = request.headers.get("origin"), request.headers.get("sec-fetch-site")
        # A browser says where a call comes from in one of the two. Any other caller sends neither.
        is_own = (
            site in ("same-origin", "none")
            if site
            else not origin or origin.partition("://")[2] == request.host
        )
        if not (is_own or origin in self.listed):
            raise PermissionDenied(
                why="a page of another site may call only if WINDFALL_CORS_ORIGINS lists it"
            )
