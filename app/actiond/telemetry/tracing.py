"""Carries W3C trace context, and makes spans where OpenTelemetry's SDK is set up.

Where it is not, this imports nothing of OpenTelemetry, and the context is only passed along.
"""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Literal, TypeAlias

import structlog

if TYPE_CHECKING:
    from opentelemetry.trace import Tracer

Trace: TypeAlias = dict[str, str]  # the headers `traceparent` and `tracestate`

_TRACEPARENT = re.compile(
    rb"(?!ff)[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}"
)
_TRACESTATE = re.compile(rb"[ -~]{1,512}")

# The trace context of the current request or attempt, which the work that it causes inherits.
current_trace: ContextVar[Trace | None] = ContextVar("current_trace", default=None)
tracer: "Tracer | None" = None


def start_tracing() -> None:
    """Use the provider that the user's code has set, or else follow OTEL_TRACES_EXPORTER."""
    global tracer
    exporter = os.environ.get("OTEL_TRACES_EXPORTER", "none").strip() or "none"
    if exporter == "none" and "opentelemetry.trace" not in sys.modules:
        return
    from opentelemetry import trace

    if isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider):
        if exporter == "none":
            return
        _export_to(exporter.split(","))
    tracer = trace.get_tracer("actiond")


def _export_to(names: list[str]) -> None:
    from importlib.metadata import entry_points

    known = entry_points(group="opentelemetry_traces_exporter")
    general = os.environ.get("OTEL_EXPORTER_OTLP_PROTOCOL")
    protocol = os.environ.get("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL") or general
    otlp = "otlp_proto_grpc" if protocol == "grpc" else "otlp_proto_http"
    wanted = [otlp if name.strip() == "otlp" else name.strip() for name in names]
    if missing := set(wanted) - known.names:
        structlog.get_logger().warning(
            "no spans are exported: pip install opentelemetry-sdk opentelemetry-exporter-otlp",
            missing=",".join(missing),
        )
        return
    from opentelemetry import trace
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    provider = TracerProvider()
    for name in wanted:
        provider.add_span_processor(BatchSpanProcessor(known[name].load()()))
    trace.set_tracer_provider(provider)


def trace_in(headers: Mapping[bytes, bytes]) -> Trace | None:
    """Return a request's trace context. A malformed header is ignored, as the standard asks."""
    parent = headers.get(b"traceparent")
    if parent is None or not _TRACEPARENT.fullmatch(parent):
        return None
    state = headers.get(b"tracestate", b"")
    kept = {"tracestate": state.decode()} if _TRACESTATE.fullmatch(state) else {}
    return {"traceparent": parent.decode(), **kept}


def trace_headers() -> Trace:
    """Return the headers that pass the current trace context on to an outgoing request."""
    if "opentelemetry.sdk.trace" in sys.modules:
        from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

        headers: Trace = {}
        TraceContextTextMapPropagator().inject(headers)
        if headers:
            return headers
    return current_trace.get() or {}


@contextmanager
def span(
    name: str, kind: Literal["SERVER", "CONSUMER"], parent: Trace | None, **attributes: str | int
) -> Iterator[Trace | None]:
    """Open a span and yield its context. Hot paths skip this unless `tracer or parent`."""
    with ExitStack() as stack:
        own = parent
        if tracer:
            from opentelemetry.trace import SpanKind
            from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

            context = TraceContextTextMapPropagator().extract(parent or {})
            named = {f"actiond.{key}": value for key, value in attributes.items()}
            stack.enter_context(tracer.start_as_current_span(name, context, SpanKind[kind], named))
            own = trace_headers() or parent
        stack.callback(current_trace.reset, current_trace.set(own))
        yield own


def note_failure(error: Mapping[str, object]) -> None:
    """Mark the span as failed. This takes an error document, as `str(exception)` can raise."""
    if tracer:
        from opentelemetry import trace

        description = f"{error['name']}: {error['description']}"
        trace.get_current_span().set_status(trace.StatusCode.ERROR, description)
