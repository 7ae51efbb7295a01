"""A knowledge-graph memory for agents."""

from pathlib import Path as _Path

from kgmem.errors import ConflictError, InputError, KgmemError, OutcomeUnknown, StoreError

_here = _Path(__file__).parent
if not (_here / "agents").is_dir():  # in a checkout, agents/, environments/ and cypher/ stand beside kgmem/
    __path__.append(str(_here.parent))

__all__ = ["ConflictError", "InputError", "KgmemError", "OutcomeUnknown", "StoreError"]
