"""The audio and video worker: `actiond serve actiond_workers.av`."""

from actiond_workers.av.worker import process_media

__all__ = ["process_media"]
