"""The FastAPI front of every Python peer. PEER names the module that does the queueing."""

import os
from contextlib import nullcontext
from importlib import import_module

from fastapi import FastAPI, Request
from pydantic import BaseModel

peer = import_module(os.environ["PEER"])
app = FastAPI(lifespan=lambda _: getattr(peer, "connected", nullcontext)())


class Job(BaseModel):
    number: int
    text: str


class Answer(BaseModel):
    id: str
    result: Job | None = None


@app.post("/echo", status_code=202)
async def echo(job: Job, request: Request) -> Answer:
    identifier, result = await peer.submit(job.number, job.text, "prefer" in request.headers)
    return Answer(id=identifier, result=result)


@app.get("/stored")
async def stored() -> int:
    return await peer.stored()


@app.get("/results")
async def results() -> list[dict]:
    return await peer.results()
