"""System programs that some tests need. CI installs them all, and forbids these skips."""

import shutil
from contextlib import contextmanager

import pytest


def needs_program(name):
    return pytest.mark.skipif(not shutil.which(name), reason=f"{name} is not installed")


@contextmanager
def chromium():
    """A Playwright browser. Mark the test with `needs_program("chromium")`."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu", "--disable-quic"]
        )
        try:
            yield browser
        finally:
            browser.close()
