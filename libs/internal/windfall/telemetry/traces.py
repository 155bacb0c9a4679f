"""Spans, on OpenTelemetry. Work that belongs to no sampled trace makes none, and so costs very little."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from opentelemetry import trace
from opentelemetry.trace import Link, NonRecordingSpan, Span, SpanKind
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

HEADER = "traceparent"
MAX_LINKS = 128

tracer = trace.get_tracer("windfall")
_w3c = TraceContextTextMapPropagator()


def is_on() -> bool:
    return not isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider)


def sampled() -> Span | None:
    span = trace.get_current_span()
    return span if span.get_span_context().trace_flags.sampled else None


def traceparent() -> str:
    carrier: dict[str, str] = {}
    if sampled():
        _w3c.inject(carrier)
    return carrier.get(HEADER, "")


def remote(header: str) -> Span:
    return trace.get_current_span(_w3c.extract({HEADER: header}))


@contextmanager
def span(
    name: str, parent: Span | None, kind: SpanKind, tags: Mapping[str, str | int], links: Sequence[Link] = ()
) -> Iterator[Span]:
    """An exception's text is left out, as it may quote a request."""
    context = trace.set_span_in_context(parent) if parent else None
    with tracer.start_as_current_span(
        name, context, kind, tags, links, record_exception=False, set_status_on_exception=False
    ) as started:
        yield started


@contextmanager
def batch_span(
    name: str, waiting: Sequence[Span], tags: Mapping[str, str | int], kind: SpanKind = SpanKind.INTERNAL
) -> Iterator[None]:
    """A span for work that is done once for several traces. It continues the first and links the rest."""
    if not waiting:
        yield
        return
    first, *others = waiting[:MAX_LINKS]
    with span(name, first, kind, tags, [Link(each.get_span_context()) for each in others]) as shared:
        for each in others:
            if each.is_recording():
                each.add_link(shared.get_span_context())
        yield


def remote_spans(headers: Iterable[str]) -> list[Span]:
    """The remote spans that these `traceparent` headers name."""
    spans = map(remote, filter(None, dict.fromkeys(headers))) if is_on() else ()
    return [each for each in spans if isinstance(each, NonRecordingSpan) and each.get_span_context().is_valid]
