"""The least that sse-starlette needs to send each POST's body to every subscriber."""

import asyncio
from collections.abc import AsyncIterator

from sse_starlette import EventSourceResponse
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

inboxes: list[asyncio.Queue[str]] = []


async def subscribe(request: Request) -> Response:
    inbox: asyncio.Queue[str] = asyncio.Queue()
    inboxes.append(inbox)

    async def events() -> AsyncIterator[dict[str, str]]:
        while True:
            yield {"event": "status", "data": await inbox.get()}

    return EventSourceResponse(events())


async def publish(request: Request) -> Response:
    text = (await request.body()).decode()
    for inbox in inboxes:
        inbox.put_nowait(text)
    return JSONResponse({})


app = Starlette(routes=[Route("/events", subscribe), Route("/echo", publish, methods=["POST"])])
