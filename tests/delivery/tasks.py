from actiond import AsyncContext, Context, File, action


@action
def echo(text: str = ""):
    return text


@action
def fail():
    raise ValueError("no luck")


@action
def chain(following: dict, ctx: Context):
    return ctx.then(following)


@action
def read(object: File):
    return [object.name, object.encoding_format, object.path.read_text()]


@action
async def fetch(url: str, ctx: AsyncContext):
    return (await ctx.fetch(url)).path.read_text()
