"""What the two embedded timelines share: sealed blocks, then a tail, and one index over both."""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from kgmem.codes import CodedTriple, decode_triple
from kgmem.errors import StoreError
from kgmem.snapshot import Change
from kgmem.terms import show
from kgmem.timeline.cue import Cue, Deadline, Query
from kgmem.timeline.index import ORDINALS, Index
from kgmem.timeline.protocol import Found, Side
from kgmem.timeline.recording import checked_changes
from kgmem.timeline.search import all_matches, search
from kgmem.timeline.tail import Edge, Newest, Run
from kgmem.timeline.view import View, span


class Span(NamedTuple):
    """The episodes of a block."""

    first: int
    ticks: Sequence[int]


def full_timeline() -> StoreError:
    return StoreError(
        f"The timeline has numbered {ORDINALS:,} episodes, which is all that it can. "
        "Go on in a copy made with kgmem.copy(), which numbers those that it holds anew."
    )


class History(ABC):
    """The reading half of a `TimelineStore`. The last episode is always in the tail."""

    first: int
    """The ordinal of the oldest episode held, once `tail` was called. Older ones go with their block."""

    @abstractmethod
    def tail(self) -> Newest: ...

    @abstractmethod
    def _index(self) -> Index:
        """The index, up to date."""

    @abstractmethod
    def _sealed(self, ordinal: int) -> Span:
        """The block that holds an episode."""

    @abstractmethod
    def _sealed_by(self, tick: int) -> Span | None:
        """The last block that starts at a tick or before."""

    @abstractmethod
    def _sealed_runs(self, first: int, at: int | None) -> Iterable[Run]:
        """The runs that reach into a block, or only those that cover an ordinal in it."""

    @abstractmethod
    def _drop_before(self, ordinal: int) -> None: ...

    @abstractmethod
    def write(self, tick: int, added: Collection[CodedTriple], removed: Collection[CodedTriple]) -> None: ...

    def __len__(self) -> int:
        return self.tail().end - self.first

    def last_tick(self) -> int | None:
        ticks = self.tail().ticks
        return ticks[-1] if ticks else None

    def keep_last(self, count: int) -> None:
        self._drop_before(self.tail().end - count)

    def trim(self, before: int) -> None:
        ordinal = self._ordinal_from(before)
        if ordinal > self.first:
            self._drop_before(ordinal)

    def restore(self, changes: Iterable[Change]) -> None:
        for change in checked_changes(changes):
            self.write(*change)

    def _span(self, ordinal: int) -> Span:
        tail = self.tail()
        return Span(tail.base, tail.ticks) if ordinal >= tail.base else self._sealed(ordinal)

    def _tick(self, ordinal: int) -> int:
        first, ticks = self._span(ordinal)
        return ticks[ordinal - first]

    def _ordinal_from(self, tick: int) -> int:
        """The first episode held at a tick or later, or the ordinal after the last."""
        tail = self.tail()
        found = (
            Span(tail.base, tail.ticks) if not tail.ticks or tick >= tail.ticks[0] else self._sealed_by(tick)
        )
        return self.first if found is None else max(self.first, found.first + bisect_left(found.ticks, tick))

    def block(self, ordinal: int) -> tuple[int, Iterable[Run]]:
        tail, first = self.tail(), self._span(ordinal).first
        return first, tail.runs() if ordinal >= tail.base else self._sealed_runs(first, None)

    def edges_at(self, ordinal: int) -> list[Edge]:
        tail = self.tail()
        if ordinal < tail.base:
            return [edge for edge, _, _ in self._sealed_runs(self._sealed(ordinal).first, ordinal)]
        return tail.edges_at(ordinal)

    def episode(self, tick: int, side: Side) -> tuple[int, Iterable[CodedTriple]] | None:
        ordinal = self._ordinal_from(tick + (side == "next")) - (side == "previous")
        if not self.first <= ordinal < self.tail().end:
            return None
        found = self._tick(ordinal)
        return None if side == "at" and found != tick else (found, self.edges_at(ordinal))

    def match(self, query: Query) -> Found | None:
        tail = self.tail()
        end = tail.base + len(tail.ticks)
        low = self.first if query.after is None else self._ordinal_from(query.after + 1)
        high = end if query.before is None else self._ordinal_from(query.before)
        if low >= high:
            return None
        episodes = span(low, high)
        for tick in query.prohibit:
            ordinal = self._ordinal_from(tick)
            if ordinal < end and self._tick(ordinal) == tick:
                episodes.discard(ordinal)
        found = search(query, View(self._index(), tail.open, low, end - 1, self), episodes)
        return found and Found(self._tick(found[0]), found[1], found[2])

    def intervals(self, cue: Cue, deadline: Deadline) -> list[tuple[int, int]]:
        tail = self.tail()
        if not tail.ticks:
            return []
        view = View(self._index(), tail.open, self.first, tail.end - 1, self)
        found = all_matches(cue, view, span(self.first, tail.end), deadline)
        firsts, lasts = found - found.shift(1), found - found.shift(-1)
        return list(zip(self._ticks(firsts), self._ticks(lasts), strict=True))

    def _ticks(self, ordinals: Iterable[int]) -> list[int]:
        """The ticks of ascending ordinals."""
        found, (first, ticks) = [], Span(0, ())
        for ordinal in ordinals:
            if ordinal - first >= len(ticks):
                first, ticks = self._span(ordinal)
            found.append(ticks[ordinal - first])
        return found

    def _walk(self) -> Iterator[tuple[int, Sequence[int], Iterable[Run]]]:
        """The first ordinal held in each block, the ticks from there on, and the block's runs."""
        end, ordinal = self.tail().end, self.first
        while ordinal < end:
            first, ticks = self._span(ordinal)
            yield ordinal, ticks[ordinal - first :], self.block(ordinal)[1]
            ordinal = first + len(ticks)

    def changes(self) -> Iterator[Change]:
        export = self.tail().pool.exporter()
        before: dict[Edge, None] = {}
        for first, ticks, runs in self._walk():
            steps: list[tuple[dict[Edge, None], dict[Edge, None]]] = [({}, {}) for _ in ticks]
            steps[0], before = ({}, before), {}
            for edge, start, end in runs:
                start, end = max(start - first, 0), end - first
                if start < min(end, len(ticks)):
                    steps[start][0][edge] = None
                    (steps[end][1] if end < len(ticks) else before)[edge] = None
            for tick, (added, removed) in zip(ticks, steps, strict=True):
                new, gone = [e for e in added if e not in removed], [e for e in removed if e not in added]
                yield Change(tick, export(new), export(gone))

    def check(self) -> Iterator[str]:
        """Every run in a block must be in the index, under its head and under its tail."""
        tail = self.tail()
        index, last = self._index(), None
        view = View(index, tail.open, self.first, tail.end - 1, self)
        for first, ticks, runs in self._walk():
            if list(ticks) != sorted(set(ticks)) or (last is not None and ticks[0] <= last):
                yield f"The timeline's times are out of order near episode {first - self.first + 1:,}."
                return
            last, whole = ticks[-1], span(first, first + len(ticks))
            for edge, start, end in runs:
                held = span(start, end) & whole
                if held and view.during(edge, held) != held:
                    yield f"The timeline's index lacks {show(decode_triple(edge))}; a copy mends that."
                    return
