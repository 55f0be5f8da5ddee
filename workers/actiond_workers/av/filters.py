"""A chain of FFmpeg filters that is rebuilt when a stream changes its format."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Generic, TypeVar, cast

import av
from av.filter import Graph

Filter = tuple[str, str]
Frame = TypeVar("Frame", av.AudioFrame, av.VideoFrame)


class Chain(Generic[Frame]):
    def __init__(self, sink: str) -> None:
        self._sink = sink
        self._filters: list[Filter] = []
        self._graph: Graph | None = None

    def feed(self, frame: Frame, filters: list[Filter]) -> Iterator[Frame]:
        if self._graph is None or filters != self._filters:
            yield from self.flush()
            self._filters = filters
            self._graph = graph = Graph()
            nodes = [graph.add(name, arguments or None) for name, arguments in filters]
            graph.link_nodes(*nodes, graph.add(self._sink)).configure()
        yield from self._push(self._graph, frame)

    def flush(self) -> Iterator[Frame]:
        if self._graph is not None:
            yield from self._push(self._graph, None)
            self._graph = None

    def _push(self, graph: Graph, frame: Frame | None) -> Iterator[Frame]:
        graph.push(frame)
        with suppress(av.BlockingIOError, av.EOFError):
            while True:
                yield cast(Frame, graph.pull())
