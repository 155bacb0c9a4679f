"""Batching concurrent requests, retrying, and finishing work after its caller has gone."""

from windfall.concurrency.batcher import Batcher, scatter
from windfall.concurrency.tasks import run_in_background, shielded, wait_for_background_tasks

__all__ = ["Batcher", "run_in_background", "scatter", "shielded", "wait_for_background_tasks"]
