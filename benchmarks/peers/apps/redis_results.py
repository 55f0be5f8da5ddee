"""Results have a Redis database to themselves, so that counting them costs next to nothing."""

import os

from redis import Redis

QUEUE_URL = f"redis://127.0.0.1:{os.environ['STORE_PORT']}/0"
RESULTS_URL = f"redis://127.0.0.1:{os.environ['STORE_PORT']}/1"
database = Redis.from_url(RESULTS_URL)


async def stored():
    return database.dbsize()
