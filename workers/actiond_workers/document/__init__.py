"""The document worker: `actiond serve actiond_workers.document`."""
