"""What the rules need of a store. An open store serves one agent.

Stores hold and order records and make writes atomic. They check nothing and decide nothing: terms reach
them as codes (`kgmem.codes`), times as ticks (`kgmem.clock`) and strengths as ranks (`kgmem.strength`).
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypeAlias, TypeVar

from kgmem.kinds import Kind
from kgmem.state import AgentState

if TYPE_CHECKING:
    from kgmem.timeline.protocol import TimelineStore

T = TypeVar("T")

Scope: TypeAlias = Literal["plain", "nested", "bulk", "load"]
"""What a write is like: "nested" if savepoints may be set in it, "bulk" if it may fill or empty the agent,
and "load" if it is bulk and its input is in memory already, so that a store may as well hold it all back.
"""
BULK = ("bulk", "load")

Key: TypeAlias = tuple[Any, ...]
"""What makes a record one of its kind: the triple, and for an episodic one its tick and qualifiers too."""

Pattern: TypeAlias = tuple[str | None, str | None, str | None]
"""A triple of codes, in which None matches anything."""

ANY: Pattern = (None, None, None)


class Record(NamedTuple):
    """One stored memory. Records sort in the order in which they are evicted, the reverse of recall's."""

    position: Any
    """The tick (an int), or for a semantic record the rank (a float)."""
    serial: int
    """The order of writing, which no two records of one kind share."""
    head: str
    relation: str
    tail: str
    qualifiers: str
    pinned: bool
    strength: float | None = None
    """Semantic only: the strength at `since`."""
    since: int | None = None
    """Semantic only: the tick from which the strength decays; None is the agent's origin."""


def key_of(kind: Kind, record: Record) -> Key:
    return (*record[2:5], record.position, record.qualifiers) if kind == "episodic" else record[2:5]


class Sieve(NamedTuple):
    """Conditions on records besides their triple."""

    low: Any = None
    high: Any = None
    """Inclusive bounds on the position."""
    needles: tuple[str, ...] = ()
    """Text that the qualifiers must all contain."""


class Shelf(Protocol):
    """The records of one kind."""

    kind: Kind

    def __len__(self) -> int: ...

    def expect(self, keys: Iterable[Key], evictions: int) -> None:
        """Hear which keys are about to be read, so that a remote store can fetch them all at once."""

    def get(self, key: Key, /) -> Record | None: ...

    def put(self, key: Key, old: Record | None, new: Record | None) -> None:
        """Add, replace or remove the record under a key, where `old` is what it holds."""

    def first_unpinned(self) -> Record | None:
        """The next to be evicted."""

    def find(self, pattern: Pattern, sieve: Sieve | None = None, limit: int | None = None) -> list[Record]:
        """The matching records, greatest first."""

    def scan(self) -> Iterator[Record]:
        """Every record, least first. Nothing may be written until the scan ends."""

    def reposition(self, above: float, up_to: float, position: float) -> None:
        """Give one position to all the semantic records in a range of positions."""

    def clear(self) -> None: ...


class Store(Protocol):
    """One agent's records. Everything but `close` is used inside `read`, or between `begin` and its end."""

    state: AgentState
    serial: int
    """The greatest serial given out. The rules assign this and `state`, and `commit` keeps both."""
    place: str
    """Where it is, to end a sentence: "in process", "in robot.kgmem", "on bolt://host:7687"."""
    durable: bool
    remote: bool
    """Whether each read is a round trip, so that `Shelf.expect` is worth calling."""
    registered: bool
    """Whether the agent has had a commit."""
    short_term: Shelf
    episodic: Shelf
    semantic: Shelf
    timeline: TimelineStore

    def recall(
        self, episodic: Pattern | None, semantic: Pattern | None, sieve: Sieve | None, limit: int | None
    ) -> tuple[Sequence[Record], Sequence[Record]]:
        """`find` on each shelf that has a pattern, the episodic first, up to `limit` records in all."""
        recent = self.episodic.find(episodic, sieve, limit) if episodic else ()
        if not semantic or len(recent) == limit:
            return recent, ()
        return recent, self.semantic.find(semantic, sieve, limit and limit - len(recent))

    def clear(self) -> None:
        """Drop every record and episode."""
        for shelf in shelves(self):
            shelf.clear()
        self.timeline.clear()

    def nodes(self) -> Iterable[str]:
        """The code of every head and tail of a record, perhaps more than once."""

    def read(self, work: Callable[..., T], args: tuple[Any, ...], once: bool = False) -> T:
        """Call `work` on one whole commit, the latest. Unless `once`, it may be called again."""

    def begin(self, scope: Scope) -> None:
        """Wait for the agent's turn, and catch up with other writers."""

    def commit(self) -> None: ...

    def rollback(self, interrupted: bool) -> None:
        """Undo all since `begin`, even if that or `commit` failed. `interrupted` means at any line."""

    def savepoint(self) -> Any: ...

    def release(self, savepoint: Any) -> None: ...

    def rollback_to(self, savepoint: Any, interrupted: bool) -> None: ...

    def scrub(self) -> None:
        """After a commit, wipe the copies of removed data that storage may still hold."""

    def check(self) -> Iterator[str]:
        """Describe any damage below the records."""

    def close(self) -> None: ...


def shelves(store: Store) -> tuple[Shelf, Shelf, Shelf]:
    return store.short_term, store.episodic, store.semantic
