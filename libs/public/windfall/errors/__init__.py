"""One exception for each reason in windfall.api.errors.v1. Services raise them, and so does the client."""

import re
from typing import ClassVar, TypeAlias, TypeVar

_MAX_IDS_SHOWN = 5


class WindfallError(Exception):
    """A failure that knows its status code, its reason and the facts behind it."""

    by_reason: ClassVar[dict[str, type["WindfallError"]]] = {}
    reason = "UNKNOWN"
    code = "UNKNOWN"
    template = ""
    request_ids: tuple[str, ...] = ()  # what the client sent: one id, or a Batch call's in order

    def __init_subclass__(cls) -> None:
        if "template" in vars(cls):
            cls.reason = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", cls.__name__).upper()
            cls.by_reason[cls.reason] = cls

    def __init__(self, message: str = "", /, **metadata: object) -> None:
        self.metadata = {name: str(value) for name, value in metadata.items()}
        self.message = message or self.template.format(**self.metadata)
        super().__init__(self.message)

    @property
    def request_id(self) -> str:
        """The id to retry with. It is empty if the call had none, or several."""
        return self.request_ids[0] if len(self.request_ids) == 1 else ""

    def __str__(self) -> str:
        if not self.request_ids:
            return self.message
        ids, more = ", ".join(self.request_ids[:_MAX_IDS_SHOWN]), len(self.request_ids) - _MAX_IDS_SHOWN
        rest = f" and {more:,} more" if more > 0 else ""
        return f"{self.message} (request {'id' if self.request_id else 'ids'} {ids}{rest})"


class Transient(WindfallError):
    """A temporary failure: the same request may succeed later."""


class Refusal(WindfallError):
    """A definite answer: the request was understood and refused."""

    code = "FAILED_PRECONDITION"


T = TypeVar("T")
Outcome: TypeAlias = T | WindfallError
"""The result of one request of a batch, or its error."""


def unwrap(outcome: Outcome[T]) -> T:
    if isinstance(outcome, WindfallError):
        raise outcome
    return outcome


class Internal(WindfallError):
    code = "INTERNAL"
    template = "internal error; the server's log has the cause"


class Overloaded(Transient):
    code = "RESOURCE_EXHAUSTED"
    template = "too much work is waiting; nothing was written"


class Unavailable(Transient):
    code = "UNAVAILABLE"
    template = "a dependency is unavailable; send the same request again"


class DeadlineExceeded(Transient):
    code = "DEADLINE_EXCEEDED"
    template = "the deadline passed; send the same request again"


class InvalidArgument(Refusal):
    code = "INVALID_ARGUMENT"
    template = "{field}: {problem}"


class NotFound(Refusal):
    code = "NOT_FOUND"
    template = "there is no {kind} {id!r}"


class RequestIdReused(Refusal):
    code = "ALREADY_EXISTS"
    template = "request id {request_id!r} was first used with other parameters"


class EtagMismatch(Refusal):
    code = "ABORTED"
    template = "{kind} {id!r} has changed since its etag was read"


class OwnedByAnotherCampaign(Refusal):
    template = "{kind} {id!r} belongs to campaign {campaign!r}"


class InsufficientCredit(Refusal):
    template = "the balance is {balance}, and {needed} is needed"


class LimitExceeded(Refusal):
    template = "{what} would pass the limit of {limit}"


class RequestCancelled(Refusal):
    template = "request {request_id!r} was cancelled; use a new request id"


class AlreadyRefunded(Refusal):
    template = "spend {spend_request_id!r} has already been refunded"


class ActivityNotOpen(Refusal):
    template = "activity {activity_id!r} is not open: {why}"


class QuotaExhausted(Refusal):
    template = "the {limit} quota has {left} draws left, and {needed} are needed"


class SkuSoldOut(Refusal):
    template = "SKU {sku_id!r} is sold out"


class SkuNotForSale(Refusal):
    template = "SKU {sku_id!r} has no price: it is granted, never sold"


class StockBelowTaken(Refusal):
    template = "the stock of {id!r} can't be {stock}: {taken} have been taken"


class WrongDay(Refusal):
    template = "today is {today}, not {expected}"


class WrongWinState(Refusal):
    template = "can't {action} win {draw_id!r}: it is {state}"


class VersionInUse(Refusal):
    template = "version {version} of strategy {strategy_id!r} is in use: {why}"


class SeedRevealed(Refusal):
    template = "the seed of version {version} of strategy {strategy_id!r} is public"


class DeliveryUncertain(Refusal):
    template = (
        "a call for win {draw_id!r} got no answer; ask its receiver, then confirm that it was not delivered"
    )


class Unauthenticated(Refusal):
    code = "UNAUTHENTICATED"
    template = "there is no valid token: {why}"


class PermissionDenied(Refusal):
    code = "PERMISSION_DENIED"
    template = "not allowed: {why}"


class Degraded(Refusal):
    template = "this is switched off for now, by {toggle}"


class RateLimited(Refusal):
    code = "RESOURCE_EXHAUSTED"
    template = "too many {action} calls; try again in {retry_after_ms} ms"


class ReplayFailed(Refusal):
    template = "event {id!r} still can't be applied: {cause}"


class UserFrozen(Refusal):
    template = "user {user_id!r} is frozen"


class RefundTooLarge(Refusal):
    template = "{left} of spend {spend_request_id!r} is left to refund, and {amount} was asked for"


class PriceChanged(Refusal):
    template = "the price has changed: {kind} {id!r} now asks {price}"


class NotInSegment(Refusal):
    template = "{kind} {id!r} is only for users in these segments: {segments}"


class MakeUpNotAllowed(Refusal):
    template = "{day} can't be made up: {why}"


class WrongLotteryState(Refusal):
    template = "can't {action} lottery {lottery_id!r}: it is {state}"


class ItemSoldOut(Refusal):
    template = "item {item_id!r} is sold out"


class ItemNotForSale(Refusal):
    template = "item {item_id!r} is not on sale: {why}"


ATTEMPT_ERRORS = Overloaded, RateLimited, Degraded, InvalidArgument, Unauthenticated, PermissionDenied
"""These say that one attempt wrote nothing. They can come before its request id is looked up, so they say
nothing of an earlier attempt."""


def unknown_outcome(error: WindfallError, what: str) -> Unavailable:
    """Takes the place of an error whose promise doesn't hold for the whole request. `what` got that error."""
    cause = error.reason if isinstance(error, Overloaded) else f"{error.reason} ({error.message})"
    unknown = Unavailable(f"the outcome is unknown: {what} got {cause}; send the same request again")
    unknown.__cause__ = error
    return unknown
