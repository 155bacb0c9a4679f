"""Where a serving process sends its logs and its spans."""

import logging
import os
from collections.abc import Sequence

from opentelemetry import trace
from pythonjsonlogger.json import JsonFormatter

from windfall.telemetry.traces import sampled


def send_logs(*, as_json: bool) -> None:
    handler, fields = logging.StreamHandler(), "%(levelname)s %(name)s: %(message)s"
    if as_json:
        names = {"levelname": "level", "name": "logger", "exc_info": "exception"}
        handler.setFormatter(
            JsonFormatter(fields, rename_fields=names, timestamp="time", json_ensure_ascii=False)
        )
        handler.addFilter(_add_trace)
    logging.basicConfig(format=f"%(asctime)s {fields}", handlers=[handler], force=True)


def send_spans(services: Sequence[str]) -> None:
    """Export spans if OpenTelemetry's variables name a collector. Those variables also set the sampling."""
    if os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT") or os.environ.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"):
        # Imported here, so that a process with no collector starts sooner.
        from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor

        name = os.environ.get("OTEL_SERVICE_NAME") or "-".join(["windfall", *services])
        provider = TracerProvider(resource=Resource.create({"service.name": name}))
        provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        trace.set_tracer_provider(provider)


def _add_trace(record: logging.LogRecord) -> bool:
    if span := sampled():
        record.trace_id = trace.format_trace_id(span.get_span_context().trace_id)
        record.span_id = trace.format_span_id(span.get_span_context().span_id)
    return True
