"""Runs the gateway under uvicorn until it is told to stop."""

import gc
import resource
import signal
import socket
from contextlib import suppress

import structlog
import uvicorn
import uvloop

from actiond.gateway.app import GatewayApp
from actiond.gateway.auth.origins import with_cors
from actiond.gateway.http.uvicorn_limits import HttpProtocol
from actiond.gateway.options import GatewayOptions
from actiond.gateway.state import Gateway
from actiond.model.errors import SetupError
from actiond.telemetry.tracing import start_tracing

_SHUTDOWN_SECONDS = 3
_KEEP_ALIVE_SECONDS = 75  # Clients and load balancers close an idle connection sooner.
_SPARE_FILES = 100  # The gateway needs at least this many descriptors besides its streams.

log = structlog.get_logger()


def run_gateway(options: GatewayOptions, listener: socket.socket) -> None:
    start_tracing()
    _allow_open_files(options.limits.max_streams)
    # Make full garbage collections rare: each one stalls every open stream.
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)
    uvloop.run(_serve(options, listener))


def _allow_open_files(streams: int) -> None:
    """Raise the limit on open files, often 256 or 1,024, past which connections are reset."""
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    needed = streams + _SPARE_FILES
    for wanted in (hard_limit, needed):  # macOS may refuse its own "unlimited" hard limit.
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard_limit))
            break
    allowed, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 < allowed < needed:
        log.warning("too few open files for --max-streams: raise `ulimit -Hn`", allowed=allowed)


async def _serve(options: GatewayOptions, listener: socket.socket) -> None:
    gateway = Gateway(options)
    server = _Server(gateway)
    for number in (signal.SIGINT, signal.SIGTERM):
        # uvicorn raises the signal again once it has stopped, which must not end the process.
        signal.signal(number, server.handle_exit)
    try:
        await server.serve([listener])
    finally:
        gateway.broker.close()
    if gateway.rejection is not None:
        raise SetupError(f"the broker refused this gateway: {gateway.rejection}")


class _Server(uvicorn.Server):
    def __init__(self, gateway: Gateway) -> None:
        config = uvicorn.Config(
            with_cors(GatewayApp(gateway), gateway.options.cors),
            http=HttpProtocol,
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        super().__init__(config)
        self._gateway = gateway

    async def on_tick(self, counter: int) -> bool:
        self._gateway.bodies.refuse_silent()
        return await super().on_tick(counter) or self._gateway.rejection is not None

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._gateway.begin_closing()
        await super().shutdown(sockets)
