"""Doing concurrent requests' work together, and carrying on after a caller has gone."""

from windfall.batching.batcher import Batcher, scatter
from windfall.batching.tasks import leave_running, outlive, wait_for_survivors

__all__ = ["Batcher", "leave_running", "outlive", "scatter", "wait_for_survivors"]
