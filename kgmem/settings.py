"""The settings of a memory, and their checks."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, TypeAlias

from kgmem.arguments import check_choice, check_count, check_flag, check_real
from kgmem.clock import Clock
from kgmem.errors import InputError
from kgmem.terms import check_text, show

if TYPE_CHECKING:
    from kgmem.memory import Memory
    from kgmem.system import MemorySystem

Policy: TypeAlias = "str | Callable[[Memory, MemorySystem], str]"
Generalize: TypeAlias = Callable[[Any], Any]

POLICIES = ("episodic", "semantic", "both", "forget")


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredSettings:
    """The settings that are kept with the agent."""

    clock: Clock | None = None
    episodic_capacity: int | None = None
    semantic_capacity: int | None = None
    decay: float = 1.0
    strength_floor: float = 0.0
    timeline: bool = True
    timeline_capacity: int | None = None
    exclude: tuple[str, ...] = ()


STORED = tuple(field.name for field in fields(StoredSettings))


def stored_values(settings: StoredSettings) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in STORED}


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings(StoredSettings):
    """All the settings of an open memory. Change them with `configure`."""

    policy: Policy = "both"
    generalize: Generalize | None = None


def _check_exclude(value: object, what: str) -> tuple[str, ...]:
    if isinstance(value, (str, bytes)) or not isinstance(value, Iterable):
        raise InputError(f"{what} must be a list of relations, such as ['clock'], not {show(value)}.")
    return tuple(sorted({check_text(relation, "An excluded relation") for relation in value}))


def _check_policy(value: object, what: str) -> object:
    return value if callable(value) else check_choice(value, f"{what}, unless it is a function,", POLICIES)


def _check_generalize(value: object, what: str) -> object:
    if value is not None and not callable(value):
        raise InputError(f"{what} must be a function from head to head, or None, not {show(value)}.")
    return value


_CHECKS: dict[str, Callable[[Any, str], Any]] = {
    "clock": lambda value, what: check_choice(value, what, ("steps", "wall", None)),
    "episodic_capacity": check_count,
    "semantic_capacity": check_count,
    "decay": lambda value, what: check_real(value, what, "above 0 and at most 1", lambda x: 0 < x <= 1),
    "strength_floor": lambda value, what: check_real(value, what, "of 0 or more", lambda x: x >= 0),
    "timeline": check_flag,
    "timeline_capacity": check_count,
    "exclude": _check_exclude,
    "policy": _check_policy,
    "generalize": _check_generalize,
}


def check_settings(given: Mapping[str, object]) -> dict[str, Any]:
    """The given settings, each in its one normal form."""
    for name in given.keys() - _CHECKS.keys():
        known = difflib.get_close_matches(name, _CHECKS) or _CHECKS
        raise InputError(f"There is no setting {show(name)}. Try {', '.join(known)}.")
    return {name: _CHECKS[name](value, name) for name, value in given.items()}
