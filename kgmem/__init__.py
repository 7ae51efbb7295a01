"""A knowledge-graph memory for agents. Start with `kgmem.open`."""

from pathlib import Path as _Path
from typing import TYPE_CHECKING as _TYPE_CHECKING

from kgmem import transfer as _transfer
from kgmem.errors import ConflictError, InputError, KgmemError, OutcomeUnknown, StoreError
from kgmem.memory import Memory
from kgmem.opening import list_agents, open
from kgmem.rows import LoadReport
from kgmem.settings import Settings
from kgmem.system import MemorySystem
from kgmem.terms import Blank, Literal, Var
from kgmem.timeline import Episode, Match, Timeline
from kgmem.timeline.activation import Activation
from kgmem.views import MemoryView

_here = _Path(__file__).parent
if not (_here / "agents").is_dir():  # in a checkout, agents/, environments/ and cypher/ stand beside kgmem/
    __path__.append(str(_here.parent))

__all__ = [
    "Activation",
    "Blank",
    "ConflictError",
    "Episode",
    "InputError",
    "KgmemError",
    "Literal",
    "LoadReport",
    "Match",
    "Memory",
    "MemorySystem",
    "MemoryView",
    "OutcomeUnknown",
    "Settings",
    "StoreError",
    "Timeline",
    "Var",
    "copy",
    "list_agents",
    "open",
]


def copy(source: MemorySystem, target: MemorySystem) -> None:
    """Copy one open memory, whole, into an empty one on any store."""
    _transfer.copy(source, target)


if not _TYPE_CHECKING:  # where it would hide every misspelt name

    def __getattr__(name: str) -> object:
        if name in ("agents", "environments"):  # so that `import kgmem` is enough, yet loads neither
            from importlib import import_module

            return import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
