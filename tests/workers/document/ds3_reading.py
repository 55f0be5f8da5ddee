"""Runs the DS3 steps alone on a DOCX."""

from actiond_workers.document.ds3 import find_ds3_matter, find_resources, mark_abbreviations
from actiond_workers.document.reading import read_docx
from tests.workers.document.making import make_docx


def understand(path):
    manuscript = read_docx(path)
    for step in (find_ds3_matter, find_resources, mark_abbreviations):
        step(manuscript)
    return manuscript


def read_ds3(folder, *blocks, **parts):
    return understand(make_docx(folder / "paper.docx", *blocks, **parts))


def warned(manuscript):
    return [warning["name"] for warning in manuscript.warnings]
