"""Answers a refused stream so that a browser asks again: `EventSource` stops for good on a 503."""

import re

from starlette.responses import Response
from starlette.types import Scope

from actiond.gateway.broker_client import BrokerUnavailable
from actiond.gateway.http.request import EVENT_STREAM, RequestContext
from actiond.gateway.http.responses import PROBLEM, problem
from actiond.model.errors import RequestError

_STREAM_PATH = re.compile(rb"/events(/queues)?|/actions/[^/]+/events")


def error_response(error: RequestError, context: RequestContext, scope: Scope) -> Response:
    """Return the problem, or in place of a 503, a stream that ends at once."""
    if error.status != 503 or not _should_reconnect(error, context, scope):
        return problem(error)
    reason = "the broker does not answer" if isinstance(error, BrokerUnavailable) else error.detail
    # No blank line follows: that would end an event, and could clear the client's Last-Event-ID.
    text = f"retry: 1000\n: {' '.join(reason.split())}\n"
    headers = {"cache-control": "no-store", "retry-after": "1"}
    return Response(text, media_type=EVENT_STREAM, headers=headers)


def _should_reconnect(error: RequestError, context: RequestContext, scope: Scope) -> bool:
    # A client that asks for problems by name handles a 503 itself.
    if scope["method"] != "GET" or PROBLEM in (context.header(b"accept") or ""):
        return False
    asks_for_stream = context.accepted == EVENT_STREAM
    if _STREAM_PATH.fullmatch(scope["raw_path"]):
        return asks_for_stream or isinstance(error, BrokerUnavailable)
    # A streamed submit may have been stored, so it is safe to repeat only when it resumes.
    return asks_for_stream and context.header(b"last-event-id") is not None
