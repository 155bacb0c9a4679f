"""Batching concurrent requests, sharing fairly, retrying, and finishing work after its caller has gone."""

from windfall.concurrency.batcher import Batcher, scatter
from windfall.concurrency.fairness import Caller, FairLimit, FairSemaphore, current_caller
from windfall.concurrency.tasks import (
    after_first_write,
    finish_all,
    run_in_background,
    shielded,
    wait_for_background_tasks,
)

__all__ = [
    "Batcher",
    "Caller",
    "FairLimit",
    "FairSemaphore",
    "after_first_write",
    "current_caller",
    "finish_all",
    "run_in_background",
    "scatter",
    "shielded",
    "wait_for_background_tasks",
]
