"""Opening a memory, and listing a store's agents."""

from __future__ import annotations

import threading
from typing import Any

from kgmem import configuring, limits, stores
from kgmem.arguments import check_flag, check_real
from kgmem.errors import InputError
from kgmem.session import Session
from kgmem.settings import STORED, check_settings
from kgmem.stores import Auth, Location
from kgmem.system import MemorySystem
from kgmem.terms import check_text


def _check_timeout(timeout: object) -> float:
    seconds = check_real(timeout, "timeout", "of seconds, 0 or more", lambda x: x >= 0)
    return min(seconds, threading.TIMEOUT_MAX / 2)


def open(
    store: Location = None,
    *,
    agent: str = "default",
    readonly: bool = False,
    auth: Auth = None,
    database: str | None = None,
    timeout: float = 30,
    **settings: Any,
) -> MemorySystem:
    """Open an agent's memory: in process (None), in a file (a path), or on Neo4j (a URI).

    A new agent takes the settings given. For an old one, a stored setting that is left out keeps its
    value, and one that differs is an error. `timeout` is the longest wait for another writer, in seconds.
    """
    agent = check_text(agent, "The agent's name")
    if len(agent) > limits.AGENT_NAME_LENGTH:
        raise InputError(
            f"The agent's name has {len(agent):,} characters. Keep it to {limits.AGENT_NAME_LENGTH:,}."
        )
    checked = check_settings(settings)
    access = stores.Access(check_flag(readonly, "readonly"), _check_timeout(timeout), auth, database)
    session = Session(
        stores.open_store(store, agent, access), readonly=access.readonly, timeout=access.timeout
    )
    try:
        configuring.adopt(session, {name: value for name, value in checked.items() if name in STORED})
    except BaseException:
        session.close()
        raise
    memory = MemorySystem(session, agent)
    memory._take_unstored(checked)
    return memory


def list_agents(
    store: Location, *, auth: Auth = None, database: str | None = None, timeout: float = 30
) -> list[str]:
    """The names of a store's agents, sorted. It never creates a store."""
    return sorted(stores.list_agents(store, stores.Access(True, _check_timeout(timeout), auth, database)))
