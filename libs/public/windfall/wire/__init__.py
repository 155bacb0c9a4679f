"""What servers and clients agree on beyond the protos: headers, and errors (AIP-193)."""

from datetime import timedelta
from functools import cache
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor
from google.rpc import error_details_pb2, status_pb2

from windfall.api.award.v1.award_pb2 import Award
from windfall.api.errors.v1 import errors_pb2
from windfall.errors import (
    ATTEMPT_ERRORS,
    DeadlineExceeded,
    InvalidArgument,
    Overloaded,
    Refusal,
    Unavailable,
    WindfallError,
    unknown_outcome,
)

DOMAIN = "windfall"
ORIGIN_HEADER = "windfall-origin"
CALLER_HEADER = "windfall-caller"  # between services: whom the call is made for, percent-encoded
ACTOR_HEADER = "windfall-actor"  # with no keys: the name to use in the operators' log
TOKEN_HEADER = "authorization"
DETAILS_HEADER = "grpc-status-details-bin"
KEEPALIVE_CHECK = "keepalive"  # a server that allows frequent pings knows this name in its health service
# Trailers past 8 KiB are dropped, and a message is sent twice there, once percent-encoded.
_MAX_MESSAGE_LENGTH = 400

_TRANSPORT_ERRORS = {
    grpc.StatusCode.UNAVAILABLE: Unavailable,
    grpc.StatusCode.CANCELLED: Unavailable,
    grpc.StatusCode.DEADLINE_EXCEEDED: DeadlineExceeded,
    grpc.StatusCode.RESOURCE_EXHAUSTED: Overloaded,
}


def to_status(error: WindfallError) -> tuple[grpc.StatusCode, str, tuple[tuple[str, bytes]]]:
    # A tool that lacks ErrorInfo's definition, as grpcurl does without reflection, shows only the message.
    code, message = grpc.StatusCode[error.code], f"{error.reason}: {error.message[:_MAX_MESSAGE_LENGTH]}"
    metadata = {name: value[:_MAX_MESSAGE_LENGTH] for name, value in error.metadata.items()}
    status = status_pb2.Status(code=code.value[0], message=message)
    status.details.add().Pack(
        error_details_pb2.ErrorInfo(reason=error.reason, domain=DOMAIN, metadata=metadata)
    )
    if wait := metadata.get("retry_after_ms"):
        status.details.add().Pack(error_details_pb2.RetryInfo(retry_delay=timedelta(milliseconds=int(wait))))
    return code, message, ((DETAILS_HEADER, status.SerializeToString()),)


def from_status(failure: Any, address: str) -> WindfallError:
    """The error that a failed call stands for, whether the server or the transport failed it."""
    for name, value in failure.trailing_metadata() or ():
        if name == DETAILS_HEADER:
            info = error_details_pb2.ErrorInfo()
            status = status_pb2.Status.FromString(value)
            if any(detail.Unpack(info) for detail in status.details):
                message = status.message.removeprefix(f"{info.reason}: ")
                return _rebuild(failure.code(), info.reason, message, info.metadata)
    if "larger than max" in (failure.details() or ""):
        return InvalidArgument(field="request", problem=failure.details())
    kind = _TRANSPORT_ERRORS.get(failure.code())
    message = f"{address}: {failure.details()}"
    return kind(message) if kind else _rebuild(failure.code(), failure.code().name, message, {})


def to_error_message(error: WindfallError) -> errors_pb2.Error:
    known = error.reason in WindfallError.by_reason
    return errors_pb2.Error(
        code=grpc.StatusCode[error.code].value[0],
        reason=errors_pb2.Reason.Value(f"REASON_{error.reason}") if known else errors_pb2.REASON_INTERNAL,
        message=error.message,
        metadata=error.metadata,
    )


def from_error_message(error: errors_pb2.Error) -> WindfallError:
    """The exception for one failed request of a Batch call."""
    code = next(code for code in grpc.StatusCode if code.value[0] == error.code)
    known = errors_pb2.Reason.DESCRIPTOR.values_by_number.get(error.reason)
    reason = known.name.removeprefix("REASON_") if known else ""
    rebuilt = _rebuild(code, reason, error.message, error.metadata)
    if request_id := error.metadata.get("request_id"):
        rebuilt.request_ids = (request_id,)
    return rebuilt


@cache
def has_side_effects(method: MethodDescriptor) -> bool:
    options = method.GetOptions()
    return bool(options.idempotency_level != options.NO_SIDE_EFFECTS)


def batch_errors(request: Any, response: Any) -> dict[int, errors_pb2.Error]:
    """The errors of a Batch call's `requests`, by position. Any other call has none."""
    results = response.results if hasattr(request, "requests") else ()
    return {index: each.error for index, each in enumerate(results) if each.HasField("error")}


def correct_retried_error(error: WindfallError) -> WindfallError:
    """What a write's error means when an earlier attempt had an unknown outcome."""
    return unknown_outcome(error, "a retry") if isinstance(error, ATTEMPT_ERRORS) else error


def correct_retried_batch(request: Any, response: Any) -> None:
    """Do the same, in place, for each error in a Batch call's response."""
    for message in batch_errors(request, response).values():
        error = from_error_message(message)
        if (corrected := correct_retried_error(error)) is not error:
            message.CopyFrom(to_error_message(corrected))


def hide_private_terms(award: Award) -> None:
    """Users may see an award, but not what it costs or where it is delivered."""
    award.cost, award.cost_unit = 0, ""
    if award.HasField("webhook"):
        award.webhook.Clear()


def _rebuild(code: grpc.StatusCode, reason: str, message: str, metadata: Any) -> WindfallError:
    # A newer server may have reasons that this client lacks.
    unknown = Refusal if code is grpc.StatusCode.FAILED_PRECONDITION else WindfallError
    error = WindfallError.by_reason.get(reason, unknown)(message or reason, **metadata)
    error.code, error.reason = code.name, reason
    return error
