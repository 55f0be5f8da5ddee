"""What a gateway is started with."""

from dataclasses import dataclass, field

from actiond.model.limits import Limits


@dataclass(frozen=True)
class GatewayOptions:
    broker: str
    host: str
    limits: Limits
    api_key: str | None = field(repr=False)
    cors: tuple[str, ...] = ()  # origins
    required_pools: tuple[str, ...] = ()  # not ready until each of these has a worker
    curve: str | None = None  # a key file
