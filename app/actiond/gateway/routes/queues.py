"""Queues, and the pools that serve them."""

from typing import Any

from fastapi import Response

from actiond.gateway.broker_client import BrokerUnavailable
from actiond.gateway.http.responses import JsonText, json_answer
from actiond.gateway.routes.common import (
    NO_CONTENT,
    Current,
    Segment,
    json_body,
    json_of,
    new_router,
    only_query,
    ref,
    stream_of,
)
from actiond.gateway.sse.queue_stats import figures_text
from actiond.gateway.sse.streams import Stream, check_room_for_stream
from actiond.model.errors import FieldError, Invalid, RequestError, SetupError, suggest
from actiond.model.jsonld import queue_name
from actiond.model.jsontext import dumps, parse_body
from actiond.wire import calls

router = new_router("queues")

_THE_QUEUE: dict[int | str, Any] = {200: json_of("The queue.", ref("Queue"))}


@router.get("/queues", responses={200: json_of("Every queue.", ref("Queues"))})
async def list_queues(exchange: Current) -> Response:
    """The figures of every queue."""
    return JsonText(figures_text((await exchange.ask(calls.GetQueues(), calls.Queues)).queues))


@router.get("/queues/{name}", responses=_THE_QUEUE)
async def get_queue(exchange: Current, name: Segment) -> Response:
    """The figures of one queue."""
    found = await exchange.ask(calls.GetQueues(), calls.Queues)
    queues = {queue.name: queue for queue in found.queues}
    if name not in queues:
        hint = suggest(name, queues) if queues else "no pool has registered one yet"
        raise RequestError(404, f"there is no queue {name!r}; {hint}")
    return JsonText(figures_text(queues[name]))


@router.get("/events/queues", responses={200: stream_of("`change` events.", ref("Queues"))})
async def watch_queues(exchange: Current) -> Response:
    """The figures of every queue: at once, and on each change, at most 10 times a second."""
    gateway = exchange.gateway
    check_room_for_stream(gateway)
    if gateway.broker.away:
        raise BrokerUnavailable
    return Stream(gateway, gateway.queue_feed.frames(exchange.is_still_allowed))


@router.post("/queues/{name}/pause", dependencies=only_query(), responses=_THE_QUEUE)
async def pause_queue(exchange: Current, name: Segment) -> Response:
    """Start no more of its actions. It still accepts them, and those that run go on."""
    return json_answer(await exchange.ask(calls.Pause(name, paused=True), calls.Json))


@router.post("/queues/{name}/resume", dependencies=only_query(), responses=_THE_QUEUE)
async def resume_queue(exchange: Current, name: Segment) -> Response:
    """Start its actions again."""
    return json_answer(await exchange.ask(calls.Pause(name, paused=False), calls.Json))


@router.put(
    "/queues/{name}",
    dependencies=only_query(),
    responses=_THE_QUEUE | {201: json_of("The new queue.", ref("Queue"))},
    openapi_extra=json_body({"type": "object", "description": "A template."}, required=False),
)
async def declare_queue(exchange: Current, name: Segment) -> Response:
    """Declare a queue, so that it accepts actions before any pool has come."""
    template = parse_body(await exchange.body(), exchange.gateway.limits)
    if not isinstance(template, dict):
        raise Invalid(FieldError("", "a template is a JSON object"))
    if template and not template.keys() & {"@type", "type", "@graph"}:
        template = {"@type": name} | template
    try:
        if template and (own_name := queue_name(template)) != name:
            raise Invalid(FieldError("/@type", f"this template belongs at /queues/{own_name}"))
    except SetupError as error:
        raise Invalid(FieldError("", str(error))) from None
    call = calls.DeclareQueue(name, dumps(template) if template else None)
    return json_answer(await exchange.ask(call, calls.Json))


@router.delete("/queues/{name}", dependencies=only_query(), status_code=204, responses=NO_CONTENT)
async def forget_queue(exchange: Current, name: Segment) -> Response:
    """Forget a queue that has no pool and no unfinished action; any other is a 409."""
    await exchange.ask(calls.ForgetQueue(name), calls.Done)
    return Response(status_code=204)


@router.get("/pools", responses={200: json_of("Every pool.", ref("Pools"))})
async def list_pools(exchange: Current) -> Response:
    """The pools, their workers, and what each is running."""
    return json_answer(await exchange.ask(calls.ListPools(), calls.Json))


@router.get(
    "/metrics",
    responses={
        200: {"description": "Text.", "content": {"text/plain": {"schema": {"type": "string"}}}}
    },
)
async def get_metrics(exchange: Current) -> Response:
    """Depth, oldest wait, workers, outcomes, and wait and run times by queue, for Prometheus."""
    from actiond.gateway.metrics import exposition  # over 1 MiB, spared where nobody scrapes

    text = exposition(
        await exchange.ask(calls.GetMetrics(), calls.Metrics), exchange.gateway.open_streams
    )
    return Response(text, media_type="text/plain; version=0.0.4")
