"""The echo on Taskiq, with the Redis broker that acknowledges: streams."""

from contextlib import asynccontextmanager

from redis_results import QUEUE_URL, RESULTS_URL, database
from redis_results import stored as stored
from taskiq_redis import RedisAsyncResultBackend, RedisStreamBroker

backend = RedisAsyncResultBackend(RESULTS_URL)
# There is no timeout, since the workers are suspended while a backlog builds up.
broker = RedisStreamBroker(QUEUE_URL, socket_timeout=None).with_result_backend(backend)


@broker.task
async def echo(number, text):
    return {"number": number, "text": text}


@asynccontextmanager
async def connected():
    await broker.startup()
    yield


async def submit(number, text, wait):
    task = await echo.kiq(number, text)
    if not wait:
        return task.task_id, None
    return task.task_id, (await task.wait_result(check_interval=0.001, timeout=30)).return_value


async def results():
    values = database.mget(database.keys())
    return [backend.serializer.loadb(value)["return_value"] for value in values]
