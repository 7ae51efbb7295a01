"""The indexes and constraints that every statement relies on."""

from __future__ import annotations

import time

from kgmem import cypher
from kgmem.errors import KgmemError, StoreError
from kgmem.stores.neo4j.server import Forbidden, Server, Unreachable

FORMAT = 1

_PATIENCE = 120  # seconds; an index on a type that others use too may take a while to fill


def ensure_schema(server: Server, *, readonly: bool) -> None:
    wanted = {f"kgmem_{name.partition('/')[2]}": name for name in cypher.names("schema")}
    deadline = time.monotonic() + _PATIENCE
    refusals = 0
    while True:
        states = {row["name"]: row["state"] for row in server.run_alone("agent/indexes")}
        waiting = [name for name in wanted if states.get(name) != "ONLINE"]
        if not waiting:
            return
        if readonly and not states:
            raise StoreError(
                f"Neo4j at {server.uri} holds no kgmem memory. Check the address, or write first."
            )
        if "FAILED" in states.values() or time.monotonic() > deadline:
            raise StoreError(
                f"The index {waiting[0]} on {server.uri} is not ready. Look at SHOW INDEXES; "
                "drop it if it has failed, and open the memory again."
            )
        missing = [wanted[name] for name in waiting if name not in states]
        try:
            if missing and not readonly:
                server.run_together(missing)
        except (Unreachable, Forbidden):
            raise
        except KgmemError:  # most likely another process is creating the same ones
            refusals += 1
            if refusals > 20:
                raise
        time.sleep(0.1)
