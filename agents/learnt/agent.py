"""A trained agent: its networks as the policy of a real memory, and as the choice of moves."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from kgmem import Memory, MemorySystem
from kgmem.agents.learnt.brain import Brain
from kgmem.agents.learnt.config import FILING, MOVING
from kgmem.agents.learnt.snapshot import Array, Numbering, Snapshot
from kgmem.agents.tasks import ACTIONS, Store, open_with_prior
from kgmem.errors import InputError

_CACHED_STATES = 4096


class LearntAgent:
    """It keeps no state of its own between steps: all that it knows of an episode is in the memory."""

    def __init__(self, brain: Brain) -> None:
        self.brain = brain
        self.config, self.task, self.prior = brain.config, brain.task, brain.prior
        self._numbering = Numbering(brain.names, owners=self.task.generalize is not None)
        self._values: dict[tuple[object, ...], Array] = {}

    def open_memory(self, store: Store = None, **options: Any) -> MemorySystem:
        """A memory with this agent's capacities, prior knowledge and policy. Options go to `kgmem.open`."""
        settings = self.task.settings(self.config.capacity, self.config.memory)
        if self.config.window is None:
            settings["policy"] = _NetworkPolicy(self)
        else:
            settings |= {"policy": _HistoryPolicy(self.config.window), "episodic_capacity": None}
        if clashes := sorted(settings.keys() & options.keys()):
            raise InputError(f"The agent was trained with its own {', '.join(clashes)}. Leave that out.")
        return open_with_prior(store, self.prior, **settings, **options)

    def explore(self, memory: MemorySystem) -> int:
        """The move to make: 0 to 4 for north, east, south, west and stay."""
        if not self.task.moves:
            raise InputError(
                "This agent was trained in the Room, where there are no moves. Train it in Rooms."
            )
        snapshot = self.snapshot(memory, list(memory.short_term))
        values = self.values(MOVING, snapshot)[0]
        if self.config.temperature:
            # Seeded by the memory's shape and not its names, so one memory always gives one move.
            seed = zlib.crc32(b"".join(part.tobytes() for part in snapshot[3:]))
            values = values + self.config.temperature * np.random.default_rng(seed).gumbel(size=len(values))
        return int(values.argmax())

    def file(self, memory: MemorySystem, facts: Sequence[Memory]) -> list[str]:
        """Where each of these short-term facts should go."""
        best = self.values(FILING, self.snapshot(memory, facts)).argmax(1)
        return [ACTIONS[self.config.filing_actions[choice]] for choice in best]

    def snapshot(self, memory: MemorySystem, facts: Sequence[Memory]) -> Snapshot:
        return Snapshot.of(memory, self._numbering.copy(), facts)

    def values(self, role: str, snapshot: Snapshot) -> Array:
        """[choices, actions]. States recur across episodes, in the Room all of them, so they are cached."""
        key = (role, *(part.tobytes() for part in snapshot))
        values = self._values.get(key)
        if values is None:
            if len(self._values) >= _CACHED_STATES:
                self._values.clear()
            values = self._values[key] = self.brain.values(role, snapshot).parts[0].cpu().numpy()
        return values


class _NetworkPolicy:
    """The default networks decide on a whole observation at its first fact; the papers' on each in turn."""

    def __init__(self, agent: LearntAgent) -> None:
        self._agent = agent
        self._decided: dict[Memory, str] = {}

    def __call__(self, fact: Memory, memory: MemorySystem) -> str:
        if fact not in self._decided:
            observed = [] if self._agent.config.paper else list(memory.short_term)
            # Facts that were observed earlier at this time have been filed already.
            facts = observed[observed.index(fact) :] if fact in observed else [fact]
            self._decided = dict(zip(facts, self._agent.file(memory, facts), strict=True))
        return self._decided.pop(fact)


class _HistoryPolicy:
    """Keeps the last few whole observations."""

    def __init__(self, window: int) -> None:
        self._window = window

    def __call__(self, fact: Memory, memory: MemorySystem) -> str:
        now = fact.current_time
        if isinstance(now, int):
            for old in memory.recall_all(at=now - self._window):
                memory.forget(*old.triple, kind="episodic", time=old.timestamp)
        return "episodic"
