"""Where the bytes of files live. The broker's store holds their names and references."""

from actiond.blobs.folder import BlobFolder, BlobWriter

__all__ = ["BlobFolder", "BlobWriter"]
