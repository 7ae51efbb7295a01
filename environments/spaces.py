"""Gymnasium spaces for facts, questions and answers, whose names may be any text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import gymnasium


class _Tuples(gymnasium.Space[tuple[Any, ...]]):
    def __init__(self, names: Sequence[str], size: int) -> None:
        super().__init__()
        self.names = tuple(names)
        self.size = size

    def _draw(self, count: int) -> tuple[str, ...]:
        return tuple(self.names[i] for i in self.np_random.integers(len(self.names), size=count))

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and getattr(other, "size", None) == self.size

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.size})"


class Facts(_Tuples):
    """Any number of rows of `size` terms: 3 for facts, 2 for questions. Samples use `names`."""

    def __init__(self, names: Sequence[str] = ("a", "b", "c"), size: int = 3) -> None:
        super().__init__(names, size)

    def contains(self, x: Any) -> bool:
        return isinstance(x, tuple) and all(isinstance(row, tuple) and len(row) == self.size for row in x)

    def sample(self, mask: Any = None, probability: Any = None) -> tuple[tuple[str, ...], ...]:
        return tuple(self._draw(self.size) for _ in range(self.np_random.integers(4)))


class Answers(_Tuples):
    """`size` strings. Samples use `names`."""

    def contains(self, x: Any) -> bool:
        return isinstance(x, tuple | list) and len(x) == self.size and all(isinstance(a, str) for a in x)

    def sample(self, mask: Any = None, probability: Any = None) -> tuple[str, ...]:
        return self._draw(self.size)
