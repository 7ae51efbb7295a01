"""A file that has been read and checked, ready to go into a memory."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import kgmem
from kgmem.errors import InputError
from kgmem.loading import load_rows
from kgmem.rows import LoadReport, Row
from kgmem.snapshot import Progress, Snapshot
from kgmem.system import MemorySystem
from kgmem.transfer import restore


@dataclass(frozen=True)
class Parsed:
    name: str
    rows: Sequence[Row]
    notes: Sequence[str]
    snapshot: Snapshot | None = None
    """The agent in an RDF export. The rows are then whatever was added to the file afterwards."""
    doubt: InputError | None = None
    """Why the times should be taken as steps only by an agent that already counts steps."""

    @property
    def size(self) -> int:
        return len(self.rows) + (self.snapshot.size if self.snapshot else 0)

    def load_into(self, memory: MemorySystem, progress: Progress | None = None) -> LoadReport:
        if self.doubt and memory.settings.clock != "steps":
            raise self.doubt
        try:
            report = self._load(memory, progress)
        except InputError as error:
            raise InputError(f"{self.name} was not loaded: {error}") from None
        return replace(report, notes=(*report.notes, *self.notes))

    def try_on_new_memory(self) -> None:
        """Raise what loading into a new store would, before one is made. Plain rows cannot fail there."""
        if self.snapshot or self.doubt:
            self.load_into(kgmem.open())

    def _load(self, memory: MemorySystem, progress: Progress | None) -> LoadReport:
        if self.snapshot is None:
            self._check_clock(memory)
            return load_rows(memory, self.rows, progress)
        if not self.rows:
            return restore(memory, self.snapshot, progress)
        with memory.batch():
            restored = restore(memory, self.snapshot, progress)
            added = load_rows(memory, self.rows, progress)
        return replace(added, rows=restored.rows + added.rows, observations=restored.observations)

    def _check_clock(self, memory: MemorySystem) -> None:
        """The core would refuse this too, but cannot name the flag that mends it."""
        time = next((row.time for row in self.rows if row.time is not None), None)
        if isinstance(time, int) and memory.settings.clock == "wall":
            raise InputError(
                f"Its times are numbers, such as {time}, but this agent has a wall clock. "
                "Use `kgmem import` with --times unix or --times excel, or another agent."
            )
