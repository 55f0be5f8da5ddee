"""The echo on Dramatiq."""

import json

import dramatiq
from dramatiq.brokers.redis import RedisBroker
from dramatiq.results import Results
from dramatiq.results.backends import RedisBackend
from redis_results import QUEUE_URL, RESULTS_URL, database
from redis_results import stored as stored

broker = RedisBroker(url=QUEUE_URL)
broker.add_middleware(Results(backend=RedisBackend(url=RESULTS_URL)))
dramatiq.set_broker(broker)


@dramatiq.actor(store_results=True)
def echo(number, text):
    return {"number": number, "text": text}


async def submit(number, text, wait):
    # Blocking the loop spares a thread hop, and only one connection ever waits.
    message = echo.send(number, text)
    return message.message_id, message.get_result(block=True) if wait else None


async def results():
    pipeline = database.pipeline()
    for key in database.scan_iter(count=10_000):
        pipeline.lindex(key, 0)
    return [json.loads(value) for value in pipeline.execute()]
