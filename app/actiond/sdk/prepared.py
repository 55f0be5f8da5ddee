"""An action that has not been sent, with the type of its result."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any, Generic, Self, TypeVar

from actiond.model.json.codec import Document

Result = TypeVar("Result", covariant=True)


@dataclass(frozen=True)
class Prepared(Generic[Result]):
    """`prepare` makes one. `returns` is its handler's return annotation."""

    document: Document = field(repr=False)  # It may hold secrets.
    returns: Any = Any

    def options(
        self,
        *,
        id: str | None = None,
        agent: str | Document | None = None,
        priority: int | None = None,
        delay: float | timedelta | None = None,
        not_before: datetime | None = None,
        expires: datetime | None = None,
        dedup_key: str | None = None,
        debounce: float | timedelta | None = None,
        max_delay: float | timedelta | None = None,
        key: str | None = None,
        retries: int | None = None,
        timeout: float | timedelta | None = None,
        after: Iterable[str] | None = None,
        callback: str | None = None,
    ) -> Self:
        """Return a copy with this `@id`, `agent` or `dispatch`. Earlier options stay."""
        dispatch = self.document.get("dispatch", {}) | _given(
            {
                "priority": priority,
                "delay": delay,
                "notBefore": not_before,
                "expires": expires,
                "dedupKey": dedup_key,
                "debounce": debounce,
                "maxDelay": max_delay,
                "key": key,
                "retries": retries,
                "timeout": timeout,
                "after": after if after is None or isinstance(after, str) else list(after),
                "callback": callback,
            }
        )
        added = _given({"@id": id, "agent": agent, "dispatch": dispatch or None})
        return replace(self, document=self.document | added)


def _given(options: Document) -> Document:
    return {
        name: value.total_seconds() if isinstance(value, timedelta) else value
        for name, value in options.items()
        if value is not None
    }
