"""The target of the delivery pool."""

from actiond.delivery.callbacks import PostCallback
from actiond.delivery.forwarding import Forward

__all__ = ["Forward", "PostCallback"]
