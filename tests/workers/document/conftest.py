"""Runs the reader or the whole worker on a file, and opens what it made."""

from pathlib import Path
from typing import NamedTuple

import pytest
from lxml import html

from actiond.testing import run
from actiond_workers.document import process_document
from tests.workers.document.making import make_docx


class Processed(NamedTuple):
    article: dict
    page: html.HtmlElement
    warnings: list[str]
    path: Path


@pytest.fixture
def docx(tmp_path):
    return lambda *blocks, **parts: make_docx(tmp_path / "made.docx", *blocks, **parts)


@pytest.fixture
def process():
    runs = []  # which own the files

    def process(path):
        runs.append(done := run(process_document, {"object": path}))
        assert "error" not in done.action, done.action["error"]
        result = done.action["result"]
        page = done.path_of(result["object"]["encoding"][1])
        parser = html.HTMLParser(huge_tree=True, encoding="utf-8")
        article = html.parse(page, parser).find(".//article")
        return Processed(result["object"], article, [w["name"] for w in result["warning"]], page)

    return process


@pytest.fixture
def refusal():
    def refusal(path):
        error = run(process_document, {"object": path}).action["error"]
        assert error["name"] == "Abort", error
        return error["description"]

    return refusal
