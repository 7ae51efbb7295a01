"""Checks on the arguments, actions and worlds of environments."""

import operator
from contextlib import suppress
from typing import Any

from kgmem.errors import InputError


def _brief(value: object) -> str:
    if isinstance(value, dict | list) and value:
        return f"a {type(value).__name__} of {len(value)}"
    return f"{value!r:.60}"


def wrong(what: str, value: object, wanted: str) -> InputError:
    return InputError(f"{what} must be {wanted}, not {_brief(value)}.")


def whole(value: Any, what: str, least: int, most: int | None = None) -> int:
    with suppress(TypeError):
        number = operator.index(value)
        if not isinstance(value, bool) and least <= number and (most is None or number <= most):
            return number
    limits = f"of at least {least}" if most is None else f"from {least} to {most:,}"
    raise wrong(what, value, f"a whole number {limits}")


def check_render_mode(mode: str | None, metadata: dict[str, Any]) -> str | None:
    if mode is not None and mode not in metadata["render_modes"]:
        raise wrong("render_mode", mode, " or ".join(map(repr, [None, *metadata["render_modes"]])))
    return mode
