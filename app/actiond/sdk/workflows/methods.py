"""`step`, `gather`, `wait` and `ask` on a `def` handler's context, with their types."""

from collections.abc import Awaitable, Callable, Iterable
from datetime import datetime, timedelta
from functools import partial
from typing import Any, Literal, overload

from actiond.sdk.base_context import BaseContext
from actiond.sdk.encoding.typed_results import reader_of_return
from actiond.sdk.errors import StepFailed, seconds_until
from actiond.sdk.handler_types import Inputs, T
from actiond.sdk.prepared import Prepared
from actiond.sdk.running.loop import run_without_loop
from actiond.sdk.workflows import children, questions, steps
from actiond.sdk.workflows.children import Child

Duration = float | timedelta
Answerer = Literal["operator", "owner"]


class WorkflowMethods(BaseContext):
    @overload
    def step(
        self,
        name: str,
        function: Callable[Inputs, Awaitable[T]],
        /,
        *args: Inputs.args,
        **kwargs: Inputs.kwargs,
    ) -> T: ...
    @overload
    def step(
        self,
        name: str,
        function: Callable[Inputs, T],
        /,
        *args: Inputs.args,
        **kwargs: Inputs.kwargs,
    ) -> T: ...
    def step(self, name: str, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Run the function and store its result, or return the result stored under this name."""
        bound = partial(function, *args, **kwargs)
        return run_without_loop(steps.step(self._workflow, name, bound, reader_of_return(function)))

    @overload
    def gather(
        self,
        name: str,
        actions: Iterable[Prepared[T]],
        /,
        return_exceptions: Literal[False] = False,
    ) -> list[T]: ...
    @overload
    def gather(
        self, name: str, actions: Iterable[Prepared[T]], /, return_exceptions: bool
    ) -> list[T | StepFailed]: ...
    @overload
    def gather(
        self, name: str, actions: Iterable[Child], /, return_exceptions: bool = False
    ) -> list[Any]: ...
    def gather(
        self, name: str, actions: Iterable[Child], /, return_exceptions: bool = False
    ) -> list[Any]:
        """Run many children at once, and return their results in order once all have ended."""
        return run_without_loop(children.gather(self._workflow, name, actions, return_exceptions))

    def wait(self, name: str, when: Duration | datetime, /) -> None:
        """Sleep for so long, or until then, holding no worker. The end is fixed the first time."""
        seconds = seconds_until(when, "ctx.wait")
        return run_without_loop(self._workflow.wait(name, seconds))

    @overload
    def ask(
        self,
        name: str,
        type: type[T],
        /,
        description: str = "",
        *,
        timeout: Duration | datetime | None = None,
        by: Answerer = "operator",
        notify: Callable[[str], object] | None = None,
    ) -> T: ...
    @overload
    def ask(
        self,
        name: str,
        type: object,
        /,
        description: str = "",
        *,
        timeout: Duration | datetime | None = None,
        by: Answerer = "operator",
        notify: Callable[[str], object] | None = None,
    ) -> Any: ...
    def ask(
        self,
        name: str,
        type: Any,
        /,
        description: str = "",
        *,
        timeout: Duration | datetime | None = None,
        by: Answerer = "operator",
        notify: Callable[[str], object] | None = None,
    ) -> Any:
        """Wait for an answer of this type. `notify` is given a link to a form for it."""
        return run_without_loop(
            questions.ask(self._workflow, name, type, description, timeout, by, notify)
        )
