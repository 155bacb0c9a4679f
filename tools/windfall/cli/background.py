"""Runs services on a background thread."""

import asyncio
import threading
from collections.abc import Coroutine
from typing import Any, Self, TypeVar

import uvloop

from windfall.runtime.node import Node

T = TypeVar("T")


class Background:
    """Runs nodes on a thread of their own, for blocking code such as the demo and tests."""

    def __enter__(self) -> Self:
        self._loop = uvloop.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="windfall", daemon=True)
        self._thread.start()
        self._nodes: list[Node] = []
        return self

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def start(self, node: Node) -> Node:
        self._nodes.append(self.run(node.__aenter__()))
        return node

    def stop(self, node: Node) -> None:
        self._nodes.remove(node)
        self.run(node.__aexit__())

    def __exit__(self, *_: object) -> None:
        for node in self._nodes[::-1]:
            self.stop(node)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
