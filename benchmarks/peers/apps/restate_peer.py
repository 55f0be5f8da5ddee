"""The workflows on Restate.

They are handlers of a Service, which journals its steps as a Workflow does but has no key to lock.
The step is `async def`, since the SDK gives a `def` to another thread.
"""

import restate

flows = restate.Service("flows")


async def add_one(number: int) -> int:
    return number + 1


@flows.handler()
async def child(ctx: restate.Context, number: int) -> int:
    return number + 1


@flows.handler()
async def steps(ctx: restate.Context, given: dict) -> dict:
    number = given["number"]
    for index in range(given["count"]):
        number = await ctx.run_typed(f"step-{index}", add_one, number=number)
    return {"result": number}


@flows.handler()
async def children(ctx: restate.Context, given: dict) -> dict:
    calls = [ctx.service_call(child, given["number"] + n) for n in range(given["count"])]
    return {"result": [await call for call in calls]}


app = restate.app([flows])
