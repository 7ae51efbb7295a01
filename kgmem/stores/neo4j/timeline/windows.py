"""How a search moves back through the episodes, and how hard it tries."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from kgmem.stores.neo4j.timeline.layout import Header


class Effort(NamedTuple):
    edges: int
    """The most to fetch for one of the cue's triples."""
    steps: int
    """The most partial bindings to try for one group of variables."""
    thorough: bool
    """Whether to join crowded patterns in the server, and spell out that blanks take different nodes."""


EFFORTS = (Effort(256, 2_000, False), Effort(2_048, 2_000, True), Effort(16_384, 20_000, True))
FIRST_WINDOW = 256
FEW_EPISODES = 1024
_GROWTH = 16
_MOST_CHAPTERS = 32  # inside a transaction, the time limit is checked only between statements


def least_effort() -> Effort:
    return EFFORTS[0]


class Windows:
    """The windows of a range of ordinals, newest first. One is given again until it is passed."""

    def __init__(self, header: Header, ordinals: range, level: int = 0) -> None:
        self._header = header
        self._low, self._high = ordinals.start, ordinals.stop
        self._size, self._growth, self._level = FIRST_WINDOW, _GROWTH, level

    def __iter__(self) -> Iterator[tuple[range, Effort]]:
        while self._low < self._high:
            pieces = self._header.pieces(max(self._low, self._high - self._size), self._high)
            chapter, low, _ = min(islice(pieces, _MOST_CHAPTERS))
            if self._size > FEW_EPISODES and self._growth == _GROWTH:
                low = max(self._low, chapter)  # whole chapters are the quickest to read
            self._size = self._high - low
            yield range(low, self._high), EFFORTS[self._level]

    def passed(self) -> None:
        self._high -= self._size
        self._size *= self._growth

    def false_alarm(self, below: int | None = None) -> None:
        """Try harder, or failing that a smaller window. The episodes from `below` on are done with."""
        if self._level + 1 < len(EFFORTS):
            self._level += 1
        else:
            self._size, self._growth = max(1, self._size // 4), 2
        if below is not None:
            self._high = below
