import json
import subprocess
import sys

SCRIPT = """
import logging, sys, structlog
from actiond import action
from actiond.telemetry.logs import configure_logging
from actiond.testing import run

FORGERY = "x\\n2027-01-01 error forged\\r\\x1b[2J\\u2028\\ud800"

@action
def talk():
    structlog.contextvars.bind_contextvars(customer="ada")
    logging.getLogger("theirs").info("said %s", FORGERY)
    structlog.get_logger().info(FORGERY, detail=FORGERY)
    raise ValueError(FORGERY)

configure_logging(sys.argv[1])
print(run(talk).action["execution"]["id"])
logging.info("outside")
"""


def logged(log_format):
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, log_format], capture_output=True, text=True, check=True
    )
    return done.stdout.strip(), done.stderr.splitlines()


def test_text_records_carry_the_action_and_cannot_be_forged():
    action_id, lines = logged("text")
    records = [line for line in lines if not line.startswith("  | ")]
    assert [f"action={action_id}" in record for record in records] == [True, True, True, False]
    assert all(line.isprintable() for line in lines)
    assert "  | Traceback (most recent call last):" in lines


def test_a_handlers_own_structlog_set_up_can_draw_with_rich():
    script = """
import sys, structlog
drawing = structlog.dev.RichTracebackFormatter(color_system=None)
structlog.configure(processors=[structlog.dev.ConsoleRenderer(exception_formatter=drawing)])
try:
    1 / 0
except ZeroDivisionError:
    structlog.get_logger().exception("drawn")
    structlog.tracebacks.ExceptionDictTransformer(show_locals=True)(sys.exc_info())
"""
    assert "╭─" in subprocess.check_output([sys.executable, "-c", script], text=True)


def test_json_records_are_one_line_each():
    action_id, lines = logged("json")
    records = [json.loads(line) for line in lines]
    assert [record.get("action") for record in records] == [action_id] * 3 + [None]
    assert "ValueError" in records[2]["exception"]
    assert [record["customer"] for record in records[:2]] == ["ada", "ada"]
