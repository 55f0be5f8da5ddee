"""`actiond pool`: one supervisor for each target."""

from actiond.pool.options import PoolOptions
from actiond.service.component import run_pool
from actiond.service.supervisor import ProcessSupervisor


def run_pools(pools: list[PoolOptions], *, reload: bool) -> None:
    if len(pools) == 1 and not reload:
        run_pool(pools[0])
        return
    with ProcessSupervisor(pools[0].log_format) as supervisor:
        supervisor.start_pools(pools, reload=reload)
        supervisor.keep_alive(starting=True)
        supervisor.drain(pools[0].drain)
