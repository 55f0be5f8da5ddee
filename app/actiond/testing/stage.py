"""What stands in for a worker process: it sets up, runs attempts, and exits."""

from contextlib import AbstractContextManager

from actiond.sdk.attempt import Attempt, Ending
from actiond.sdk.config import Config
from actiond.sdk.context import Job
from actiond.sdk.handlers import Handler
from actiond.sdk.host import Host, Reporter
from actiond.sdk.roster import Roster
from actiond.sdk.worker import BaseWorker


class Stage(AbstractContextManager["Stage"]):
    def __init__(self, host: Host, config: Config, instances: list[BaseWorker]) -> None:
        self.host = host
        self._config = config
        self._instances = instances
        self._roster = Roster(host.loop)

    def attempt(self, handler: Handler, job: Job, reporter: Reporter) -> Ending:
        self._roster.set_up([handler], self._config, self._instances)
        performer = self._roster.performers[handler.definition.name]
        ending = Attempt(performer, job, self.host, reporter).run_and_wait()
        if ending.fatal:
            self._roster.exit(ending.fatal)
            self._roster = Roster(self.host.loop)
        return ending

    def __exit__(self, _kind: object, error: BaseException | None, _stack: object) -> None:
        self._roster.exit(error)
