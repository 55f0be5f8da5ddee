"""Submits a file of actions in batches, and reports how far it got after a failure."""

import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO

from actiond.cli.client.action_files import Entry, actions_in
from actiond.cli.options.groups import expand_home
from actiond.client.errors import ClientError, ServiceError
from actiond.client.sync import Client, Handle
from actiond.model.limits import Limits

_MAX_ERRORS_SHOWN = 3


def submit_file(client: Client, word: str) -> Iterator[Handle]:
    """Submit a file's actions. The whole file is parsed first, so invalid JSON submits nothing."""
    source = "standard input" if word == "-" else word
    with _rereadable(word) as file:
        if not sum(1 for _ in actions_in(file, source)):
            raise ValueError(f"{source} has no actions")
        any_done = False
        for batch in _batches(actions_in(file, source)):
            try:
                handles = client.submit_many(entry.action for entry in batch)
            except ClientError as error:
                yield from (Handle(client, action) for action in error.accepted)
                any_done |= bool(error.accepted)
                faults = _placed_faults(error, batch)
                if not (faults or any_done or error._in_doubt):
                    raise
                state = _state(batch[len(error.accepted) :], any_done, error._in_doubt)
                raise ValueError(f"{faults or error}; {state}") from None
            yield from handles
            any_done = True


@contextmanager
def _rereadable(word: str) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        file = (
            sys.stdin.buffer if word == "-" else stack.enter_context(expand_home(word).open("rb"))
        )
        if file.seekable() and not file.tell():
            yield file
        else:
            copy = stack.enter_context(tempfile.SpooledTemporaryFile(Limits.max_batch_size))
            shutil.copyfileobj(file, copy)
            yield copy


def _batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    batch: list[Entry] = []
    size = 0
    for entry in entries:
        if batch and (len(batch) == Limits.max_batch or size + entry.size > Limits.max_batch_size):
            yield batch
            batch, size = [], 0
        batch.append(entry)
        size += entry.size
    yield batch


def _placed_faults(error: ClientError, batch: list[Entry]) -> str:
    if not isinstance(error, ServiceError):
        return ""
    if error.status == 413 and not error.faults:  # The client had cut the batch to one action.
        return f"{batch[len(error.accepted)].place}: {error}"
    faults = error.faults
    messages = []
    for fault in faults[:_MAX_ERRORS_SHOWN]:
        index, _, name = fault.pointer[1:].partition("/")
        if index.isdecimal():
            messages.append(": ".join(filter(None, (batch[int(index)].place, name, fault.detail))))
    more = len(faults) - _MAX_ERRORS_SHOWN
    return "; ".join(messages) + (f" (and {more} more)" if messages and more > 0 else "")


def _state(left: list[Entry], any_done: bool, in_doubt: bool) -> str:
    said = [f"those before {left[0].place} were submitted"] if any_done else []
    if in_doubt:
        said.append(f"those from {left[0].place} to {left[-1].place} may have been submitted")
    if not said:
        return "nothing was submitted"
    return f"{', and '.join(said)}: a second run would add again each of them that has no @id"
