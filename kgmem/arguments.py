"""Checks of plain arguments, each of which names the argument and what it may be."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from kgmem.errors import InputError
from kgmem.terms import check_number, from_numpy, show

if TYPE_CHECKING:
    from kgmem.system import MemorySystem


def check_choice(value: Any, what: str, choices: tuple[str | None, ...]) -> Any:
    if not (value is None or isinstance(value, str)) or value not in choices:
        named = ", ".join(repr(choice) for choice in choices if choice is not None)
        raise InputError(f"{what} must be one of {named}, not {show(value)}.")
    return choices[choices.index(value)]


def check_count(value: object, what: str) -> int | None:
    if value is None:
        return None
    count = check_number(value, what)
    if type(count) is not int or count < 0:
        raise InputError(f"{what} must be an int of 0 or more, or None for no bound, not {show(value)}.")
    return count


def check_real(value: object, what: str, wanted: str, allows: Callable[[float], bool]) -> float:
    number = check_number(value, what)
    if number is None or isinstance(number, bool) or not allows(number):
        raise InputError(f"{what} must be a number {wanted}, not {show(value)}.")
    return float(number)


def check_flag(value: object, what: str) -> bool:
    flag = from_numpy(value)
    if not isinstance(flag, bool):
        raise InputError(f"{what} must be True or False, not {show(value)}.")
    return flag


def check_memory(value: object) -> MemorySystem:
    from kgmem.system import MemorySystem  # which imports this module

    if not isinstance(value, MemorySystem):
        raise InputError(f"This takes a memory, as kgmem.open() returns it, not {show(value)}.")
    return value
