"""Calling a win's webhook: each attempt goes on record before it is made."""

from typing import NamedTuple

from windfall.award.domain.wins import State, Win
from windfall.values import HOUR, MINUTE, SECOND, Micros

# After each failure. When they run out, the win has failed.
PAUSES = (5 * SECOND, MINUTE, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 5 * HOUR, 10 * HOUR)


class Answer(NamedTuple):
    error: str = ""
    uncertain: bool = False  # the receiver may have delivered all the same
    final: bool = False  # another attempt would fare no better


def begin_attempt(win: Win, now: Micros, lease: Micros) -> Win:
    """If this process dies, the lease runs out, and the attempt stays unanswered."""
    return win._replace(due_at=now + lease, attempts=win.attempts + 1, unanswered=win.unanswered + 1)


def end_attempt(win: Win, attempt: int, answer: Answer, now: Micros) -> Win:
    if win.state not in (State.PENDING, State.FAILED):
        return win
    if not answer.error:
        return win.become(State.DELIVERED, now)._replace(last_error="")
    win = win._replace(unanswered=win.unanswered - (not answer.uncertain))
    if win.state == State.FAILED or attempt != win.attempts:  # a later attempt has taken over
        return win
    win = win._replace(last_error=answer.error)
    if answer.final or attempt > len(PAUSES):
        return win.become(State.FAILED, now)
    return win._replace(due_at=now + PAUSES[attempt - 1])
