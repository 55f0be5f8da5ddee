"""Handlers that make many children, or large ones."""

from actiond import Context, Defer, action


@action(target="POST /parts")
def part(size: int = 1):
    return "x" * size


@action(target="POST /held")
def held():
    """The tests pause this queue."""


@action(target="POST /parents")
def parent(ctx: Context, count: int, child: dict):
    if not ctx.after:
        raise Defer(after=[ctx.then(child) for _ in range(count)])
    return [len(each["result"]) for each in ctx.after]


@action(target="POST /steps")
def steps(ctx: Context, count: int):
    done = ctx.state or 0
    if done == count:
        return done
    ctx.checkpoint(done + 1)
    raise Defer(after=[ctx.then({"@type": "PartAction"})])


@action(target="POST /large-next")
def large_next(ctx: Context, size: int):
    try:
        ctx.then({"@type": "HeldAction", "text": "x" * size})
    except Exception as error:
        return str(error)
