"""A short-lived cache for what viewers read."""

from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from async_lru import alru_cache

from windfall.runtime import App

P = ParamSpec("P")
T = TypeVar("T")

TTL_SECONDS = 2
MAX_ENTRIES = 1000


def briefly_cached(
    read: Callable[Concatenate[App, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[App, P], Coroutine[Any, Any, T]]:
    """Viewers share one result, so that their number adds no load. Each App has its own cache."""

    def cache(app: App) -> Callable[..., Coroutine[Any, Any, T]]:
        return alru_cache(MAX_ENTRIES, ttl=TTL_SECONDS)(partial(read, app))

    return lambda app, /, *args, **kwargs: app.singleton(cache)(*args, **kwargs)
