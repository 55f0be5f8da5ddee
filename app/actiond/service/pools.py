"""`actiond pool`: one supervisor for each target."""

from actiond.pool.options import PoolOptions
from actiond.service.component import run_pool
from actiond.service.supervisor import ProcessSupervisor


def run_pools(pools: list[PoolOptions], *, reload: bool) -> None:
    if len(pools) == 1 and not reload:
        run_pool(pools[0])
        return
    with ProcessSupervisor(pools[0].log_format) as family:
        family.start_pools(pools, reload=reload)
        family.keep_alive(starting=True)
        family.drain(pools[0].drain)
