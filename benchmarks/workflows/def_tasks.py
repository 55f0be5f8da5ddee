"""The benchmark's workflows, as `def` with the default policy."""

from actiond import Context, action, prepare


@action()
def child(number: int) -> int:
    return number + 1


def add_one(number: int) -> int:
    return number + 1


@action(target="POST /flows/steps")
def steps(ctx: Context, number: int, count: int) -> int:
    for index in range(count):
        number = ctx.step(f"step-{index}", add_one, number)
    return number


@action(target="POST /flows/children")
def children(ctx: Context, number: int, count: int) -> list[int]:
    return ctx.gather("all", [prepare(child, number=number + n) for n in range(count)])


@action(target="POST /flows/calls")
def calls(ctx: Context, number: int, count: int) -> int:
    for index in range(count):
        number = ctx.call(f"call-{index}", child, number=number)
    return number
