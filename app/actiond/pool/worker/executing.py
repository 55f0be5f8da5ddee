"""Notes which async attempt the event loop is running, since a crash is most likely its doing."""

from collections.abc import Coroutine, Generator
from typing import Any

from actiond.pool.shared_state import SharedState


class Noted(Coroutine[Any, Any, None]):
    """Wraps an attempt's coroutine. The loop calls `send` each time it resumes that."""

    def __init__(self, attempt: Coroutine[Any, Any, None], token: int, state: SharedState) -> None:
        self._attempt = attempt
        self._token = token
        self._state = state

    def send(self, value: Any) -> Any:
        self._state.executing = self._token
        try:
            return self._attempt.send(value)
        finally:
            self._state.executing = 0

    def throw(self, *error: Any) -> Any:
        return self._attempt.throw(*error)

    def close(self) -> None:
        self._attempt.close()

    def __await__(self) -> Generator[Any, Any, None]:
        return self._attempt.__await__()
