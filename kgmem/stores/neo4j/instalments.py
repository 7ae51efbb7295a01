"""Filling or emptying an agent of any size, all or nothing, although a transaction must fit in the heap.

While the agent's node is marked `unfinished` the agent is empty, whatever records it seems to have. So a
load into an empty agent commits its records in instalments and then lifts the mark, and `clear` sets the
mark and then sweeps. All the while the turn is held on a second connection, so a writer that gets its turn
and finds the mark knows that the work was abandoned, and sweeps.
"""

from __future__ import annotations

from kgmem.stores.neo4j.commits import commit
from kgmem.stores.neo4j.link import Link

ROWS = 8_000
"""About as many records as one instalment holds. Each takes some 10 kB of the heap while it commits."""


def pay(link: Link, revision: int) -> int:
    """Commit what the open transaction has done, under the mark, and open the next."""
    revision = commit(link, revision, {"unfinished": True}, counts=False)
    link.begin()
    return revision


def sweep(link: Link, revision: int) -> None:
    """Delete the records of a marked agent, and lift the mark."""
    try:
        link.begin()
        revision = pay(link, revision)  # from here on, a writer that has lost its turn can commit nothing
        while link.read("agent/sweep", limit=ROWS)[0]["nodes"]:
            revision = pay(link, revision)
        commit(link, revision, {"unfinished": None}, counts=False)
    finally:
        link.rollback()
