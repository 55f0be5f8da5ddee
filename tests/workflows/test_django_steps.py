"""Steps query through Django, in `def` and `async def` workflows."""

TASKS = """
from decimal import Decimal

import django
from asgiref.sync import sync_to_async
from django.conf import settings
from django.db import connection

from actiond import AsyncContext, Context, action

settings.configure(DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db"}})
django.setup()

def price() -> Decimal:
    with connection.cursor() as cursor:
        cursor.execute("CREATE TEMP TABLE prices AS SELECT '0.10'")  # It ends with the connection.
        return Decimal(cursor.execute("SELECT * FROM prices").fetchone()[0])

@action()
def blocking(ctx: Context) -> str:
    before = ctx.step("before", price)
    ctx.wait("wait", 0.01)
    return repr(before + ctx.step("after", price))

@action()
async def awaiting(ctx: AsyncContext) -> str:
    before = await ctx.step("before", sync_to_async(price))
    await ctx.wait("wait", 0.01)
    return repr(before + await ctx.step("after", sync_to_async(price)))
"""


def test_a_wait_closes_the_connection_and_a_wrapped_step_keeps_its_type(serve, tmp_path):
    (tmp_path / "tasks.py").write_text(TASKS)
    http = serve("tasks.py", "--workers", 1).http
    results = [http.run(path).get("result") for path in ("/blocking", "/awaiting")]
    assert results == ["Decimal('0.20')"] * 2
