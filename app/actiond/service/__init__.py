"""Starts and supervises the components: the broker, the gateway and the pools."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from actiond.service.embedding import Broker, Pool

__all__ = ["Broker", "Pool"]


def __getattr__(name: str) -> object:
    # Every component imports this package, and only the broker's process should load the broker.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from actiond.service import embedding

    return getattr(embedding, name)
