from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from async_lru import alru_cache

from windfall.runtime import App

P = ParamSpec("P")
T = TypeVar("T")

FRESH_SECONDS = 2
MOST_ANSWERS = 1000


def briefly_cached(
    read: Callable[Concatenate[App, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[App, P], Coroutine[Any, Any, T]]:
    """However many viewers ask, the other services are asked once. Each App has a cache of its own."""

    def cache(app: App) -> Callable[..., Coroutine[Any, Any, T]]:
        return alru_cache(MOST_ANSWERS, ttl=FRESH_SECONDS)(partial(read, app))

    return lambda app, /, *args, **named: app.singleton(cache)(*args, **named)
