"""The timeline in process.

Its truth is the sealed blocks, the checkpoint after them, and the changes since. Undoing a write cuts those
back, and the tail is replayed from them when next needed, so it does not matter where the write stopped.
"""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence, Set
from operator import attrgetter
from typing import Any, NamedTuple

from kgmem.snapshot import Change
from kgmem.terms import CodedTriple
from kgmem.timeline.history import History, Span, full_timeline, newly_open
from kgmem.timeline.index import ORDINALS, EdgeIndex
from kgmem.timeline.tail import ORIGIN, Checkpoint, Run, Tail, mentions

BLOCK_SIZE = 1024
"""A block has at least this many runs and episodes, and four times the triples of its last episode."""

BACKLOG = 256
"""Runs and episodes between updates of the index, which bounds what a search has to catch up on."""


class Block(NamedTuple):
    first: int
    ticks: Sequence[int]
    numbers: array[int]
    starts: array[int]
    ends: array[int]
    """With `numbers` and `starts`, the runs that reach into the block, in order of end."""


class Log(NamedTuple):
    checkpoint: Checkpoint
    changes: list[tuple[int, tuple[CodedTriple, ...], tuple[CodedTriple, ...]]]


_first = attrgetter("first")


def _end(block: Block) -> int:
    return block.first + len(block.ticks)


class ProcessTimeline(History):
    def __init__(self, undo: list[tuple[Any, ...]]) -> None:
        self._undo = undo
        self._mark: tuple[Any, ...] | None = None
        self._empty()

    def _empty(self) -> None:
        self.first = 0
        self._edges = EdgeIndex()
        self._blocks: list[Block] = []
        self._log = Log(ORIGIN, [])
        self._withheld: Sequence[CodedTriple] = ()
        self._tail: Tail | None = None
        self._numbers: list[int] = []
        """The edges of the tail's closed runs, as far as the index has those."""
        self._listed = 0
        """The index lists the open edges that started before this ordinal."""
        self._indexed = False
        self._backlog = 0

    def tail(self) -> Tail:
        if self._tail is None:
            tail = Tail(self._log.checkpoint)
            for change in self._log.changes:
                tail.apply(*change)
            self._numbers, self._listed, self._indexed = [], 0, False
            self._tail = tail
        return self._tail

    def present(self) -> Set[CodedTriple]:
        return (self._tail or self.tail()).present.keys()

    def _index(self) -> EdgeIndex:
        tail = self._tail or self.tail()
        if not self._indexed:
            self._numbers += self._edges.add(tail.closed[len(self._numbers) :])
            self._edges.add(newly_open(tail, self._listed))
            self._listed, self._indexed = tail.end - 1, True
        return self._edges

    def _sealed(self, ordinal: int) -> Span:
        return Span(*self._block(ordinal)[:2])

    def _block(self, ordinal: int) -> Block:
        return self._blocks[bisect_right(self._blocks, ordinal, key=_first) - 1]

    def _sealed_by(self, tick: int) -> Span | None:
        position = bisect_right(self._blocks, tick, key=lambda block: block.ticks[0])
        return Span(*self._blocks[position - 1][:2]) if position else None

    def _sealed_runs(self, first: int, at: int | None) -> Iterable[Run]:
        block, edge_of = self._block(first), self._edges.edge
        skip = bisect_right(block.ends, first if at is None else at)
        runs = zip(block.numbers[skip:], block.starts[skip:], block.ends[skip:], strict=True)
        latest = ORDINALS if at is None else at
        return [(edge, start, end) for n, start, end in runs if start <= latest and (edge := edge_of(n))]

    def _prepare(self) -> None:
        """Log how to come back here, unless the newest entry does: no savepoint lies after that one."""
        undo, log = self._undo, self._log
        if not undo or undo[-1] is not self._mark:
            self._mark = (ProcessTimeline._rewind, self, log, len(log.changes), self.first, self._withheld)
            undo.append(self._mark)

    def _collect(self) -> None:
        """Free the blocks that were dropped, and that no rollback can bring back."""
        blocks, floor = self._blocks, self.first
        for first in (entry[4] for entry in self._undo if entry[0] is ProcessTimeline._rewind):
            floor = min(floor, first)
            if not blocks or floor < _end(blocks[0]):
                return
        index, dropped = self._index(), blocks[: bisect_right(blocks, floor, key=_end)]
        del blocks[: len(dropped)]
        numbers = set().union(*(block.numbers for block in dropped))
        index.keep_between(numbers, _end(dropped[-1]), ORDINALS, self.tail().open)

    def _rewind(self, log: Log, length: int, first: int, withheld: Sequence[CodedTriple]) -> None:
        self._unindex(log.checkpoint)
        del log.changes[length:]
        self._log, self.first, self._withheld = log, first, withheld

    def _unindex(self, checkpoint: Checkpoint) -> None:
        """Take all that follows a checkpoint out of the blocks and the index."""
        tail, blocks = self._tail, self._blocks
        numbers: set[int] = set()
        if tail is not None:
            found = map(self._edges.number, [*tail.open, *(edge for edge, _, _ in tail.closed)])
            numbers.update(number for number in found if number is not None)
        kept = bisect_right(blocks, checkpoint.base - 1, key=_first)
        numbers.update(*(block.numbers for block in blocks[kept:]))
        if numbers:
            self._edges.keep_between(numbers, 0, checkpoint.base, Tail(checkpoint).open)
        del blocks[kept:]
        self._tail = None

    def write(self, tick: int, added: Collection[CodedTriple], removed: Collection[CodedTriple]) -> None:
        self._prepare()
        tail = self._tail or self.tail()
        if self._backlog > BACKLOG:
            self._tidy(tail, tick)
        self._backlog += 1 + len(removed)
        self._indexed = False
        self._log.changes.append((tick, tuple(added), tuple(removed)))
        tail.apply(tick, added, removed)

    def _tidy(self, tail: Tail, tick: int) -> None:
        self._index()
        self._backlog = 0
        if tail.end + 2 * BACKLOG >= ORDINALS:
            raise full_timeline()
        if not tail.ticks or tick == tail.ticks[-1] or not tail.is_full(BLOCK_SIZE, 4):
            return
        ticks, runs = tail.ticks, tail.runs()
        numbers = self._numbers + self._edges.add([(edge, 0, 0) for edge in tail.open])
        self._blocks.append(
            Block(
                tail.base,
                range(ticks[0], ticks[-1] + 1) if ticks[-1] - ticks[0] < len(ticks) else array("q", ticks),
                array("I", numbers),
                array("I", [run[1] for run in runs]),
                array("I", [run[2] for run in runs]),
            )
        )
        self._log, self._numbers = Log(tail.checkpoint(), []), []
        tail.begin_anew()
        if self.first:
            self._collect()

    def _drop_before(self, ordinal: int) -> None:
        self._prepare()
        self.first = ordinal

    def withheld(self) -> Sequence[CodedTriple]:
        return self._withheld

    def withhold(self, triples: Sequence[CodedTriple]) -> None:
        self._prepare()
        self._withheld = tuple(triples)

    def erase(self, code: str) -> None:
        def clean(triples: Iterable[CodedTriple]) -> tuple[CodedTriple, ...]:
            return tuple(triple for triple in triples if not mentions(triple, code))

        self._prepare()
        checkpoint, changes = self._log
        self._unindex(checkpoint)
        edges = self._edges.naming(code)
        self._undo.append((self._revive, edges))
        self._edges.erase(edges)
        changes = [(tick, clean(added), clean(removed)) for tick, added, removed in changes]
        self._log, self._withheld = Log(checkpoint.without(code), changes), clean(self._withheld)

    def _revive(self, edges: Any) -> None:
        self._unindex(self._log.checkpoint)
        self._edges.revive(edges)

    def clear(self) -> None:
        self._prepare()
        self._undo.append((vars(self).update, dict(vars(self))))
        self._empty()

    def restore(self, changes: Iterable[Change]) -> None:
        self.clear()
        super().restore(changes)
