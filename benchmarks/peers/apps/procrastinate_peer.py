"""The echo on Procrastinate. It keeps no results, so the task writes to a table of its own."""

import asyncio
import os
from contextlib import asynccontextmanager

import uvloop
from procrastinate import App, PsycopgConnector

URL = f"postgresql://bench@127.0.0.1:{os.environ['STORE_PORT']}/postgres"
database = PsycopgConnector(conninfo=URL, min_size=4, max_size=10)
app = App(connector=database)


@app.task(name="echo", pass_context=True)
async def echo(context, number, text):
    await database.execute_query_async(
        "INSERT INTO results VALUES (%(id)s, %(result)s)",
        id=context.job.id,
        result={"number": number, "text": text},
    )


@asynccontextmanager
async def connected():
    async with app.open_async():
        await app.schema_manager.apply_schema_async()
        await database.execute_query_async(
            "CREATE TABLE results (id bigint PRIMARY KEY, result jsonb)"
        )
        yield


async def submit(number, text, wait):
    job = await echo.defer_async(number=number, text=text)
    if not wait:
        return str(job), None
    query = "SELECT result FROM results WHERE id = %(id)s"
    while not (rows := await database.execute_query_all_async(query, id=job)):
        await asyncio.sleep(0.001)
    return str(job), rows[0]["result"]


async def stored():
    return (await database.execute_query_one_async("SELECT count(*) FROM results"))["count"]


async def results():
    rows = await database.execute_query_all_async("SELECT result FROM results")
    return [row["result"] for row in rows]


async def work():
    async with app.open_async():
        await app.run_worker_async(concurrency=8)


if __name__ == "__main__":
    uvloop.run(work())
