"""A failure is one standard record, whatever logging the user's code sets up."""

import subprocess
import sys

import pytest

SCRIPT = """
import logging, logging.config, sys, structlog
from actiond import action
from actiond.telemetry.logs import configure_logging
from actiond.testing import run

configure_logging("text")
{set_up}

@action
def fail():
    logging.getLogger("shop").warning("about to fail")
    raise ValueError("out of" + " stock")

run(fail)
{afterwards}
"""
DICT_CONFIG = {
    "version": 1,
    "handlers": {"console": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["console"]},
}


def output_of(set_up, afterwards=""):
    command = [sys.executable, "-c", SCRIPT.format(set_up=set_up, afterwards=afterwards)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize(
    "set_up",
    [
        "logging.basicConfig(force=True)",
        f"logging.config.dictConfig({DICT_CONFIG})",
        "logging.getLogger().addHandler(logging.StreamHandler(sys.stdout))",
        "logging.getLogger('shop').addHandler(logging.StreamHandler())",
        "logging.getLogger().addHandler(logging.FileHandler('/dev/null'))",
    ],
)
def test_a_failure_is_printed_once_as_text_with_its_traceback(set_up):
    output = output_of(set_up)
    for text in ("about to fail", "attempt failed attempt=1 action=", "ValueError: out of stock"):
        assert output.count(text) == 1, output
    assert "{'" not in output


@pytest.mark.parametrize("set_up", ["", "structlog.reset_defaults()"])
def test_a_handler_of_records_is_given_the_exception(set_up):
    keep = "kept = logging.handlers.BufferingHandler(9); logging.getLogger().addHandler(kept)"
    show = (
        "print(kept.buffer[-1].name, kept.buffer[-1].levelname, repr(kept.buffer[-1].exc_info[1]))"
    )
    output = output_of(f"{set_up}\n{keep}", show)
    assert output.startswith("actiond.worker ERROR ValueError('out of stock')\n")


def test_structlog_events_reach_the_users_handler_as_text():
    event = "structlog.get_logger().warning('5% off', name='Ada L', args=2)"
    output = output_of("logging.basicConfig(force=True, format='%(message)s')", event)
    assert output.endswith('\n5% off name="Ada L" args=2\n')
