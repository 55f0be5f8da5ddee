"""Counts open streams, so that no token or owner can take them all."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from actiond.gateway.auth.principal import Principal
from actiond.model.errors import RequestError
from actiond.model.limits import Limits

SHARE = 20  # A token may hold this many, and an owner that holds fewer may use the last tenth.


class StreamCounts:
    """All the tokens of one action count as one, because every read of it issues a new token."""

    def __init__(self, limits: Limits) -> None:
        self.total = 0
        self._limits = limits
        self._by_owner: Counter[str] = Counter()
        self._by_token: Counter[str | None] = Counter()

    def check(self, principal: Principal) -> None:
        """Raise if this principal may not open another stream."""
        self.check_token(principal)
        most, limit = self._limits.max_streams, self._limits.describe("max_streams")
        if self.total >= most:
            raise RequestError(503, f"this gateway is at its limit of open streams, {limit}")
        held = self._by_owner[principal.owner]
        if principal.key and held >= SHARE and self.total >= most - most // 10:
            raise RequestError(
                429,
                f"this key and its tokens hold {held} streams, and the last tenth of {limit} "
                f"is kept for those that hold under {SHARE}",
            )

    def check_token(self, principal: Principal) -> None:
        if principal.action and self._by_token[principal.action] >= SHARE:
            raise RequestError(
                429, f"this action's tokens are at their limit of {SHARE} open streams and waits"
            )

    @contextmanager
    def counting(self, principal: Principal) -> Iterator[None]:
        self.total += 1
        self._by_owner[principal.owner] += 1
        try:
            with self.counting_for_token(principal):
                yield
        finally:
            self.total -= 1
            self._by_owner[principal.owner] -= 1

    @contextmanager
    def counting_for_token(self, principal: Principal) -> Iterator[None]:
        self._by_token[principal.action] += 1
        try:
            yield
        finally:
            self._by_token[principal.action] -= 1
            if not self._by_token[principal.action]:
                del self._by_token[principal.action]
