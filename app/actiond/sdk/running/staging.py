"""Sends an outcome's next actions and `after` ahead of it, if one message would be too large."""

from collections.abc import Iterator
from typing import TypeVar

from actiond.sdk.running.runtime import Reporter
from actiond.wire.work import Ended, Staged

Text = TypeVar("Text", bound=str)

_BATCH_BYTES = 128 * 1024


def is_large(outcome: Ended) -> bool:
    return sum(map(len, outcome.next_actions)) + sum(map(len, outcome.after)) > _BATCH_BYTES


def send_ahead(outcome: Ended, reporter: Reporter) -> None:
    """Each batch is stored before the next is sent, so the broker never holds more than one."""
    for next_actions in _batches(outcome.next_actions):
        reporter.send(Staged(0, outcome.token, next_actions=next_actions)).result()
    for after in _batches(outcome.after):
        reporter.send(Staged(0, outcome.token, after=after)).result()
    outcome.next_actions = outcome.after = ()


def _batches(texts: tuple[Text, ...]) -> Iterator[tuple[Text, ...]]:
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text)
        if size >= _BATCH_BYTES or end == len(texts):
            yield texts[start:end]
            start, size = end, 0
