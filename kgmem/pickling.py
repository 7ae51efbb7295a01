"""An in-process memory as plain values, for pickle and deepcopy.

Pickles name `thaw` and hold what `freeze` made, so that function stays here, and reads every version.
"""

from __future__ import annotations

from typing import Any

from kgmem import opening, transfer
from kgmem.errors import InputError, StoreError
from kgmem.kinds import KINDS
from kgmem.snapshot import Change, Snapshot
from kgmem.state import AgentState
from kgmem.stores.protocol import Record
from kgmem.system import MemorySystem

FORMAT = 1


def freeze(memory: MemorySystem) -> dict[str, Any]:
    session = memory._session
    if session.store.durable:
        raise InputError(
            f"Only a memory in process can be copied or pickled, and this one is {session.store.place}. "
            "Open that store again where it is needed, or use kgmem.copy(memory, kgmem.open())."
        )
    return transfer.dump(
        memory,
        lambda snapshot: {
            "format": FORMAT,
            "agent": memory.agent,
            "readonly": session.readonly,
            "timeout": session.timeout,
            "state": snapshot.state.to_plain(),
            "records": {kind: list(map(tuple, snapshot.records(kind))) for kind in KINDS},
            "changes": [(tick, tuple(added), tuple(removed)) for tick, added, removed in snapshot.changes()],
            "withheld": tuple(snapshot.withheld),
        },
    )


def thaw(frozen: dict[str, Any]) -> MemorySystem:
    if frozen["format"] > FORMAT:
        raise StoreError(f"This memory was pickled in format {frozen['format']}. Upgrade kgmem to read it.")
    memory = opening.open(agent=frozen["agent"], timeout=frozen["timeout"])
    snapshot = Snapshot(
        AgentState.from_plain(frozen["state"]),
        lambda kind: map(Record._make, frozen["records"][kind]),
        lambda: map(Change._make, frozen["changes"]),
        size=0,
        withheld=frozen["withheld"],
    )
    transfer.restore(memory, snapshot)
    memory._session.readonly = frozen["readonly"]
    return memory
