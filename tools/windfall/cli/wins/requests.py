"""The request ids of a command that changes several wins."""

import json
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from windfall.cli.repeating import writes

IdFor = Callable[..., str]


def ids_of_run(run_id: str) -> IdFor:
    """Derives each call's id from the run's and from what it does.

    An id from the content alone would make a correction from A to B and back to A a retry of the first.
    """
    return lambda *content: str(uuid.uuid5(uuid.NAMESPACE_OID, json.dumps([run_id, *content])))


@contextmanager
def request_ids(run_id: str) -> Iterator[IdFor]:
    """For a command, which says how to repeat the run if it ends early."""
    run_id = run_id or str(uuid.uuid4())
    try:
        yield ids_of_run(run_id)
    finally:
        if writes.request_id:  # a repeat needs the run's id, and not the last call's
            writes.request_id = run_id
            writes.pin("--request-id", run_id)
