"""The figures of each queue."""

from fastapi import Response

from actiond.gateway.answers import JsonText
from actiond.gateway.broker_client import BrokerAway
from actiond.gateway.queue_feed import figures_text
from actiond.gateway.routes.declaring import Current, Segment, json_of, new_router, ref, stream_of
from actiond.gateway.streams import Stream, check_room_for_stream
from actiond.model.problems import Refused, suggest
from actiond.wire import calls

router = new_router("queues")


@router.get("/queues", responses={200: json_of("Every queue.", ref("Queues"))})
async def list_queues(exchange: Current) -> Response:
    """The figures of every queue."""
    return JsonText(figures_text((await exchange.ask(calls.GetQueues(), calls.Queues)).queues))


@router.get("/queues/{name}", responses={200: json_of("The queue.", ref("Queue"))})
async def get_queue(exchange: Current, name: Segment) -> Response:
    """The figures of one queue."""
    found = await exchange.ask(calls.GetQueues(), calls.Queues)
    queues = {queue.name: queue for queue in found.queues}
    if name not in queues:
        hint = suggest(name, queues) if queues else "no pool has registered one yet"
        raise Refused(404, f"there is no queue {name!r}; {hint}")
    return JsonText(figures_text(queues[name]))


@router.get("/events/queues", responses={200: stream_of("`change` events.", ref("Queues"))})
async def watch_queues(exchange: Current) -> Response:
    """The figures of every queue: at once, and on each change, at most 10 times a second."""
    gateway = exchange.gateway
    check_room_for_stream(gateway)
    if gateway.broker.away:
        raise BrokerAway
    return Stream(gateway, gateway.queue_feed.frames())
