"""Checks on the arguments and actions of environments."""

import operator
from typing import Any

from kgmem.errors import InputError


def whole_number(what: str, value: Any, lowest: int, highest: int | None = None) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        number = None
    if number is None or number < lowest or (highest is not None and number > highest):
        limits = f"of at least {lowest}" if highest is None else f"from {lowest} to {highest}"
        raise InputError(f"{what} must be a whole number {limits}, not {value!r}.")
    return number


def check_render_mode(mode: str | None, metadata: dict[str, Any]) -> str | None:
    if mode is not None and mode not in metadata["render_modes"]:
        raise InputError(
            f"There is no render mode {mode!r}. Choose from: {', '.join(metadata['render_modes'])}."
        )
    return mode
