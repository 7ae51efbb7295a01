"""What the Room and Rooms share: facts are seen, questions are asked, and right answers are counted."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from gymnasium import spaces

from kgmem.environments.spaces import Facts
from kgmem.errors import InputError

Observation = dict[str, Any]
Action = dict[str, Any]


def observation_space(steps: int, names: Sequence[str]) -> spaces.Dict:
    return spaces.Dict(time=spaces.Discrete(steps + 1), facts=Facts(names), questions=Facts(names, 2))


def score(action: Action, truths: Sequence[str]) -> int:
    if not truths:
        raise InputError("No episode is running. Call reset() first.")
    answers = action.get("answers") if isinstance(action, dict) else None
    if not isinstance(answers, tuple | list) or len(answers) != len(truths):
        raise InputError(
            f"An action needs 'answers', a tuple of {len(truths)} strings with \"\" for no answer. "
            f"Got {action!r:.200}."
        )
    return sum([answer == truth for answer, truth in zip(answers, truths, strict=True)])
