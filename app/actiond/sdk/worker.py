"""The base classes of handlers that have state or hooks."""

from typing import Any, ClassVar

from actiond.model.json.codec import Document
from actiond.sdk.context import AsyncContext, Context


class BaseWorker:
    """One instance serves a process. Policy options, such as `retries`, are class attributes."""

    template: ClassVar[dict[str, Any]]
    config: dict[str, Any]  # the table of the class's name in `--config`


class Worker(BaseWorker):
    """Give it a `template` and `handle_action`, or methods decorated with `@action`."""

    def setup(self) -> None:
        """Runs once in each process, before it takes any action."""

    def handle_action(self, action: Document, ctx: Context) -> Document | None:
        """Do the work. Return the handled action, or None to leave it as it is."""
        raise NotImplementedError

    def on_active(self, action: Document) -> None:
        """Runs before Active is announced. Raising fails the attempt before the handler runs."""

    def on_completed(self, action: Document) -> None:
        """Runs before Completed is announced. Raising fails the attempt."""

    def on_cancel_request(self, action: Document) -> None:
        """Runs concurrently with the handler. Raising vetoes the cancel."""

    def on_failed(self, error: BaseException, action: Document) -> None:
        """Runs after each failed attempt, before the failure is announced."""

    def handle_exit(self, error: BaseException | None) -> None:
        """Runs as the process ends. `error` is None on a clean stop."""


class AsyncWorker(BaseWorker):
    """A `Worker` whose handlers and hooks are coroutines, all on one event loop."""

    async def setup(self) -> None:
        """As `Worker.setup`."""

    async def handle_action(self, action: Document, ctx: AsyncContext) -> Document | None:
        """As `Worker.handle_action`."""
        raise NotImplementedError

    async def on_active(self, action: Document) -> None:
        """As `Worker.on_active`."""

    async def on_completed(self, action: Document) -> None:
        """As `Worker.on_completed`."""

    async def on_cancel_request(self, action: Document) -> None:
        """As `Worker.on_cancel_request`."""

    async def on_failed(self, error: BaseException, action: Document) -> None:
        """As `Worker.on_failed`."""

    async def handle_exit(self, error: BaseException | None) -> None:
        """As `Worker.handle_exit`."""


def overrides(worker: type[BaseWorker], name: str) -> bool:
    return getattr(worker, name) not in (getattr(Worker, name), getattr(AsyncWorker, name))
