"""Agents that use the public interface of a memory.

Names are imported when first used, so that only the learnt agents need the `[agents]` extra.
"""

from __future__ import annotations

import importlib
from typing import Any

_MODULES: dict[str, str] = {}

__all__: list[str] = []


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_MODULES})
