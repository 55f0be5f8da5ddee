"""The benchmark's workflows, as `async def`. Each step or child adds one to a number."""

from datetime import timedelta

from actiond import AsyncContext, action, prepare

CONCURRENCY = 50


@action(concurrency=CONCURRENCY)
async def child(number: int) -> int:
    return number + 1


async def add_one(number: int) -> int:
    return number + 1


@action(target="POST /flows/steps", concurrency=CONCURRENCY)
async def steps(ctx: AsyncContext, number: int, count: int) -> int:
    for index in range(count):
        number = await ctx.step(f"step-{index}", add_one, number)
    return number


@action(target="POST /flows/children", concurrency=CONCURRENCY)
async def children(ctx: AsyncContext, number: int, count: int) -> list[int]:
    return await ctx.gather("all", [prepare(child, number=number + n) for n in range(count)])


@action(target="POST /flows/calls", concurrency=CONCURRENCY)
async def calls(ctx: AsyncContext, number: int, count: int) -> int:
    for index in range(count):
        number = await ctx.call(f"call-{index}", child, number=number)
    return number


@action(concurrency=CONCURRENCY)
async def waiting(ctx: AsyncContext) -> None:
    await ctx.wait("a-day", timedelta(days=1))
