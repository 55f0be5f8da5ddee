"""The document worker: `actiond serve actiond_workers.document`."""

from actiond_workers.document.worker import process_document

__all__ = ["process_document"]
