import logging

import pytest
import structlog


@pytest.fixture(autouse=True)
def restore_logging():
    """Undo the logging set-up of a command that ran in this process.

    Its handler writes to the test's captured stream, which pytest closes after the test.
    """
    root = logging.getLogger()
    handlers, level = root.handlers[:], root.level
    record_factory, config = logging.getLogRecordFactory(), structlog.get_config()
    yield
    root.handlers[:] = handlers
    root.setLevel(level)
    logging.setLogRecordFactory(record_factory)
    structlog.configure(**config)
