"""The echo on Celery, acknowledged after it has run."""

import json

from celery import Celery
from redis_results import QUEUE_URL, RESULTS_URL, database
from redis_results import stored as stored

app = Celery(broker=QUEUE_URL, backend=RESULTS_URL)
app.conf.update(
    task_acks_late=True,
    task_reject_on_worker_lost=True,
    # Celery's guide to optimizing advises 64 or 128 for short tasks.
    worker_prefetch_multiplier=64,
)


@app.task
def echo(number, text):
    return {"number": number, "text": text}


async def submit(number, text, wait):
    # Blocking the loop spares a thread hop, and only one connection ever waits.
    task = echo.delay(number, text)
    return task.id, task.get(timeout=30) if wait else None


async def results():
    return [json.loads(value)["result"] for value in database.mget(database.keys())]
