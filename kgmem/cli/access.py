"""Opening a memory that must be there already."""

from __future__ import annotations

import kgmem
from kgmem.errors import InputError
from kgmem.terms import show


def unknown_agent(store: str, agent: str) -> str | None:
    """A hint, if the store has agents and this is none of them."""
    agents = kgmem.list_agents(store)
    if not agents or agent in agents:
        return None
    more = f" and {len(agents) - 10:,} more" if len(agents) > 10 else ""
    known = ", ".join(map(show, agents[:10]))
    return f"The store has no agent {show(agent)}. Choose one with --agent: {known}{more}."


def open_existing(store: str, agent: str, *, readonly: bool = True) -> kgmem.MemorySystem:
    """A misspelt agent would look like an empty one, and so give an empty backup or erase nothing."""
    if hint := unknown_agent(store, agent):
        raise InputError(hint)
    return kgmem.open(store, agent=agent, readonly=readonly)


def size_of(memory: kgmem.MemorySystem) -> tuple[int, int]:
    """The number of memories, and of episodes."""
    return len(memory.short_term) + len(memory.episodic) + len(memory.semantic), len(memory.timeline)


def size_text(memories: int, episodes: int) -> str:
    text = f"{memories:,} {'memory' if memories == 1 else 'memories'}"
    return text + (f" and {episodes:,} episode{'' if episodes == 1 else 's'}" if episodes else "")
