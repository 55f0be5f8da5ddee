"""The workflows on DBOS, which runs them inside the web server's process.

They are `def`, since DBOS gives each database call of an `async def` to another thread. No queue
is used, so nothing polls.
"""

import os

from dbos import DBOS
from fastapi import FastAPI
from pydantic import BaseModel

app = FastAPI()
# With no Conductor key and no OTLP, DBOS connects only to its database.
DBOS(
    config={
        "name": "bench",
        "system_database_url": os.environ["STORE_URL"],
        "executor_id": os.environ["UVICORN_PORT"],
        "enable_otlp": False,
        "log_level": "WARNING",
    }
)


class Input(BaseModel):
    number: int
    count: int


@DBOS.step()
def add_one(number: int) -> int:
    return number + 1


@DBOS.workflow()
def child(number: int) -> int:
    return number + 1


@DBOS.workflow()
def steps(number: int, count: int) -> int:
    for _ in range(count):
        number = add_one(number)
    return number


@DBOS.workflow()
def children(number: int, count: int) -> list[int]:
    handles = [DBOS.start_workflow(child, number + n) for n in range(count)]
    return [handle.get_result() for handle in handles]


@app.post("/flows/steps")
def post_steps(given: Input) -> dict[str, int]:
    return {"result": steps(given.number, given.count)}


@app.post("/flows/children")
def post_children(given: Input) -> dict[str, list[int]]:
    return {"result": children(given.number, given.count)}


DBOS.launch()
