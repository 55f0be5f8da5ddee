"""When a worker process has done or grown enough to be replaced."""

import psutil
import structlog

from actiond.pool.options import PoolOptions

log = structlog.get_logger()


class Wear:
    def __init__(self, options: PoolOptions) -> None:
        self._options = options
        self._begun = 0
        self._process = psutil.Process()

    def begins_last_action(self) -> bool:
        """Counts one action."""
        self._begun += 1
        return self._begun == self._options.max_actions

    def is_too_large(self) -> bool:
        most = self._options.max_memory
        if most is None or (resident := self._process.memory_info().rss) <= most:
            return False
        log.info("replacing a worker over --max-memory", pool=self._options.target, bytes=resident)
        return True
