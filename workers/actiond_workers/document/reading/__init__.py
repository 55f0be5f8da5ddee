"""Reads a DOCX file into a Manuscript."""

from actiond_workers.document.reading.docx import read_docx

__all__ = ["read_docx"]
