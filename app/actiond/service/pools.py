"""`actiond pool`: one supervisor for each target."""

from actiond.pool.options import PoolOptions
from actiond.service.family import Family
from actiond.service.part import run_pool


def run_pools(pools: list[PoolOptions]) -> None:
    if len(pools) == 1:
        run_pool(pools[0])
        return
    with Family(pools[0].log_format) as family:
        children = [family.start(["pool", pool.target], pool) for pool in pools]
        family.keep_alive(starting=True)
        family.drain(children, pools[0].drain)
