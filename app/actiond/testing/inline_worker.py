"""Stands in for a worker process: it sets up, runs attempts in the test's thread, and exits."""

from contextlib import AbstractContextManager

from actiond.model.action.files import Blob
from actiond.sdk.loading.config import Config
from actiond.sdk.loading.handlers import Handler
from actiond.sdk.loading.registry import HandlerRegistry
from actiond.sdk.running.attempt import AttemptRunner
from actiond.sdk.running.runtime import NO_PAGE, Receipt, Runtime
from actiond.sdk.worker import BaseWorker
from actiond.wire import work


class InlineWorker(AbstractContextManager["InlineWorker"]):
    def __init__(self, runtime: Runtime, config: Config, instances: list[BaseWorker]) -> None:
        self._runtime = runtime
        self._config = config
        self._instances = instances
        self._registry = HandlerRegistry(runtime.loop)

    def run(self, handler: Handler, assign: work.Assign) -> list[work.Report]:
        self._registry.set_up([handler], self._config, self._instances)
        bound, reporter = self._registry.bound_handlers[assign.queue], ReportList(assign.token)
        runner = AttemptRunner(bound, assign, self._runtime, reporter)
        ended = runner.run_and_wait()
        if runner.fatal:
            self._registry.exit(runner.fatal)
            self._registry = HandlerRegistry(self._runtime.loop)
        return [*reporter.reports, ended]

    def __exit__(self, _kind: object, error: BaseException | None, _stack: object) -> None:
        self._registry.exit(error)


class ReportList:
    """Collects an attempt's reports. Nothing can crash here, so each counts as stored at once."""

    congested = False

    def __init__(self, token: int) -> None:
        self._token = token
        self.reports: list[work.Report] = []
        self._stored = Receipt()
        self._stored.set_result(NO_PAGE)

    def began(self) -> None:
        self.reports.append(work.Began(0, self._token))

    def progressed(self, event: str, percent: float | None) -> None:
        self.reports.append(work.Progressed(0, self._token, event, percent))

    def send(self, report: work.Report) -> Receipt:
        self.reports.append(report)
        return self._stored

    def send_if_slow(self, began: work.StepBegan) -> None:
        self.send(began)

    def withdraw(self, began: work.StepBegan) -> None:
        pass

    def saved(self, blob: Blob) -> None:
        self.reports.append(work.Saved(0, self._token, blob))
