"""What stands in for a worker process: it sets up, runs attempts, and exits."""

from contextlib import AbstractContextManager

from actiond.sdk.context import AttemptInput
from actiond.sdk.loading.config import Config
from actiond.sdk.loading.handlers import Handler
from actiond.sdk.loading.registry import HandlerRegistry
from actiond.sdk.running.attempt import AttemptRunner, Outcome
from actiond.sdk.running.runtime import Reporter, Runtime
from actiond.sdk.worker import BaseWorker


class Stage(AbstractContextManager["Stage"]):
    def __init__(self, host: Runtime, config: Config, instances: list[BaseWorker]) -> None:
        self.host = host
        self._config = config
        self._instances = instances
        self._roster = HandlerRegistry(host.loop)

    def attempt(self, handler: Handler, job: AttemptInput, reporter: Reporter) -> Outcome:
        self._roster.set_up([handler], self._config, self._instances)
        performer = self._roster.bound_handlers[handler.definition.name]
        ending = AttemptRunner(performer, job, self.host, reporter).run_and_wait()
        if ending.fatal:
            self._roster.exit(ending.fatal)
            self._roster = HandlerRegistry(self.host.loop)
        return ending

    def __exit__(self, _kind: object, error: BaseException | None, _stack: object) -> None:
        self._roster.exit(error)
