"""`actiond serve`: a broker, a gateway and the pools, over private sockets on one machine."""

import shutil
import socket
import tempfile
from contextlib import closing
from dataclasses import dataclass, field, replace

from actiond.broker.options import BrokerOptions
from actiond.delivery.settings import Settings
from actiond.gateway.options import GatewayOptions
from actiond.pool.options import PoolOptions
from actiond.service.delivery_pool import DeliveryPool
from actiond.service.listening import address_of
from actiond.service.readiness import ReadinessReporter
from actiond.service.supervisor import ProcessSupervisor
from actiond.wire.blocking_client import BlockingBrokerClient

_LONGEST_SOCKET_FOLDER = 70  # a Unix socket's whole path has about 100 bytes


@dataclass(frozen=True)
class ServeOptions:
    """The parts' options. Their broker addresses are replaced by a private one."""

    broker: BrokerOptions
    gateway: GatewayOptions
    pools: list[PoolOptions]
    log_format: str
    reload: bool
    delivery: Settings = field(default_factory=Settings)

    @property
    def has_secrets(self) -> bool:
        delivery = self.delivery
        return any(
            (
                self.gateway.api_key,
                self.broker.store,
                delivery.webhook_secret,
                delivery.forward_keys,
            )
        )


def run_service(options: ServeOptions, listener: socket.socket) -> None:
    """This process keeps the port, so requests wait for a gateway that is being restarted."""
    with ProcessSupervisor(options.log_format) as family:
        short = len(tempfile.gettempdir().encode()) <= _LONGEST_SOCKET_FOLDER
        family.private_folder = tempfile.mkdtemp(prefix="actiond-", dir=None if short else "/tmp")
        # A TemporaryDirectory would be removed by the first forked part to exit.
        family.callback(shutil.rmtree, family.private_folder, ignore_errors=True)
        url = f"ipc://{family.private_folder}/broker"
        targets = tuple(pool.target for pool in options.pools)
        broker = family.start(
            ["broker"], replace(options.broker, bind=url, sole_service=True), fork=True
        )
        gateway = family.start(
            ["gateway"],
            replace(options.gateway, broker=url, required_pools=targets),
            listener.fileno(),
            fork=True,
        )
        pools = [replace(pool, broker=url) for pool in options.pools]
        family.start_pools(
            pools,
            reload=options.reload,
            data=options.broker.data,
            knows_secrets=options.has_secrets,
        )
        delivery = DeliveryPool(options.delivery, url, options.broker.limits, options.log_format)
        family.callback(delivery.close)
        with closing(BlockingBrokerClient(url)) as caller:
            announcer = ReadinessReporter(caller, options.gateway, targets, address_of(listener))
            family.keep_alive(until=announcer.announce, starting=True)
        family.keep_alive(starting=False)
        # Pools go first, so that their last outcomes are stored and streamed.
        family.drain(options.pools[0].drain)
        delivery.close()
        family.stop([gateway])
        family.stop([broker])
