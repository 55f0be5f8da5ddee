"""The image worker: `actiond serve actiond_workers.image`."""

from actiond_workers.image.worker import process_image

__all__ = ["process_image"]
