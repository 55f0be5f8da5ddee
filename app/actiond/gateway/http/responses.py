"""Responses: documents as the broker wrote them, and problems."""

import asyncio
from http import HTTPStatus

import structlog
from starlette.responses import Response

from actiond.gateway.http.request import JSON, JSON_LD, RequestContext
from actiond.model.errors import RequestError
from actiond.model.jsontext import Document, dumps
from actiond.wire.calls import ActionView, Json

PROBLEM = "application/problem+json"

_HEADERS_BY_STATUS = {
    401: (b"www-authenticate", b"Bearer"),
    429: (b"retry-after", b"1"),
    503: (b"retry-after", b"1"),
}

log = structlog.get_logger()


class JsonText(Response):
    """JSON that is already text. It skips `Response.__init__`, which costs several microseconds."""

    background = None

    def __init__(self, text: str, status: int = 200, media_type: str = JSON) -> None:
        self.status_code = status
        self.body = text.encode()
        self.raw_headers = [
            (b"content-type", media_type.encode()),
            (b"content-length", b"%d" % len(self.body)),
        ]


def linked_data(
    exchange: RequestContext, text: str, status: int = 200, default: str = JSON
) -> Response:
    return JsonText(text, status, JSON_LD if exchange.accepted == JSON_LD else default)


def json_answer(answer: Json) -> Response:
    return JsonText(answer.text, 201 if answer.created else 200)


def problem(refusal: RequestError) -> Response:
    body: Document = {
        "type": "about:blank",
        "title": HTTPStatus(refusal.status).phrase,
        "status": refusal.status,
        "detail": refusal.detail,
    }
    if refusal.faults:
        body["errors"] = [{"pointer": f.pointer, "detail": f.detail} for f in refusal.faults]
    elif refusal.status == 422:
        body["errors"] = [{"pointer": "", "detail": refusal.detail}]
    response = JsonText(dumps(body), refusal.status, PROBLEM)
    if header := _HEADERS_BY_STATUS.get(refusal.status):
        response.raw_headers.append(header)
    return response


def storage_error(what: str, error: OSError) -> RequestError:
    """Log the full error, and return one for the client that names no path or S3 address."""
    log.error(what, reason=str(error))
    return RequestError(503, f"{what}: {error.strerror}")


def location_of(view: ActionView) -> str:
    return f"/actions/{view.id}"


async def action_answer(
    exchange: RequestContext, view: ActionView, wait: float, media_type: str = JSON
) -> Response:
    """The answer to a request that made or changed one action."""
    if wait and not view.finished:
        view = await _awaited(exchange, view, wait)
    response = linked_data(
        exchange, exchange.shown(view), 200 if view.finished else 202, media_type
    )
    response.raw_headers.append((b"location", location_of(view).encode()))
    return response


async def batch_answer(exchange: RequestContext, views: list[ActionView]) -> Response:
    if wait := exchange.wait_seconds():
        views = await asyncio.gather(*(_awaited(exchange, view, wait) for view in views))
    status = 200 if all(view.finished for view in views) else 202
    return linked_data(exchange, f"[{','.join(map(exchange.shown, views))}]", status)


async def _awaited(exchange: RequestContext, view: ActionView, seconds: float) -> ActionView:
    if view.finished:
        return view
    try:
        later = await exchange.gateway.broker.hold(view.id, exchange.caller, seconds)
    except RequestError:
        return view  # it was accepted, and an error would tell the client otherwise
    later.duplicate = view.duplicate
    return later if exchange.is_still_allowed() else view
