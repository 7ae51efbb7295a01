"""A whole agent as plain streams: what `copy`, `export`, `load` and pickling carry between memories."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from kgmem.codes import CodedTriple
from kgmem.kinds import Kind
from kgmem.state import AgentState
from kgmem.stores.protocol import Record

Progress: TypeAlias = Callable[[int], None]
"""Called with the number of further items done."""


class Change(NamedTuple):
    """An episode, as its difference from the one before. The first adds all that it holds."""

    tick: int
    added: Sequence[CodedTriple]
    removed: Sequence[CodedTriple]


@dataclass(frozen=True)
class Snapshot:
    state: AgentState
    records: Callable[[Kind], Iterable[Record]]
    """Each kind's records, least first. A semantic record's position is worked out anew on restoring."""
    changes: Callable[[], Iterable[Change]]
    """The timeline, oldest first. The last episode's blanks have the labels that the user gave them."""
    size: int
    """Records and episodes together, for a progress bar."""
    withheld: Sequence[CodedTriple] = ()
    """Triples of the last episode that `exclude` kept out of it, and that `update` still has to know."""
