"""Eaters, from Nuxoll and Laird, "Enhancing intelligent agents with episodic memory" (2012)."""

import random
from typing import Any

import gymnasium
from gymnasium import spaces

from kgmem.environments.checks import check_render_mode, whole
from kgmem.environments.grids import DIRECTIONS, STEPS, Cell, draw, floor_plan, neighbour
from kgmem.environments.spaces import Facts

Observation = dict[str, Any]

SIDE = 16
POINTS = {"empty": 0, "food": 5, "bonus": 10}
VIEW = {(dx, dy): f"cell {dx},{dy}" for dy in range(-2, 3) for dx in range(-2, 3)}
"""The name of each cell in sight, by its offset from the eater."""
NEIGHBOURS = tuple(VIEW[step] for step in STEPS)
"""The cell that each action leads to."""
LAYOUT = (
    ("eater", "in", VIEW[0, 0]),
    *(
        (name, way, VIEW[neighbour(cell, direction)])
        for cell, name in VIEW.items()
        for direction, way in enumerate(DIRECTIONS)
        if neighbour(cell, direction) in VIEW
    ),
)
"""The facts that never change."""

_SYMBOLS = {"empty": " ", "food": ".", "bonus": "*"}
_COLOURS = {
    "#": (40, 40, 40),
    " ": (255, 255, 255),
    ".": (180, 205, 245),
    "*": (240, 140, 130),
    "E": (240, 190, 0),
}


class EatersEnv(gymnasium.Env[Observation, int]):
    """An eater gathers food on a 16×16 board, and sees the 5×5 cells around it.

    Observation: `time` and `facts`. The eater has `x`, `y` and `score`, and is `in` `"cell 0,0"`. A cell is
    named by its offset east and south of the eater, is linked to its neighbours by `north`, `east`, `south`
    and `west`, and has a `content`: `"wall"`, `"empty"`, `"food"` or `"bonus"`.

    Action: 0 to 3 for north, east, south, west.

    Reward: 5 for food and 10 for a bonus. The game ends when all is eaten, or is cut off after `max_steps`.

    Chosen here, where the paper is silent: each reset makes a new board, with short walls that never touch;
    a quarter of the food is bonus food; beyond the board is wall; a move into a wall only costs the step.
    """

    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 8}  # noqa: RUF012

    def __init__(self, *, max_steps: int = 200, render_mode: str | None = None) -> None:
        self.render_mode = check_render_mode(render_mode, self.metadata)
        self.observation_space = spaces.Dict({"time": spaces.Discrete(2**62), "facts": Facts()})
        self.action_space: spaces.Space[Any] = spaces.Discrete(4)
        self._max_steps = whole(max_steps, "max_steps", 1)
        self._board: dict[Cell, str] = {}
        self._eater = (0, 0)
        self._time = self._score = self._points_left = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        rng = random.Random(int(self.np_random.integers(2**63)))
        floor = floor_plan(SIDE, walls=40, longest=4, rng=rng)
        self._board = {cell: "bonus" if rng.random() < 0.25 else "food" for cell in floor}
        self._eater = rng.choice(floor)
        self._board[self._eater] = "empty"
        self._time, self._score = 1, 0
        self._points_left = sum(POINTS[content] for content in self._board.values())
        return self._observe(), {}

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        target = neighbour(self._eater, whole(action, "The action (north, east, south, west)", 0, 3))
        points = 0
        if target in self._board:
            points = POINTS[self._board[target]]
            self._eater, self._board[target] = target, "empty"
        self._score += points
        self._points_left -= points
        self._time += 1
        return self._observe(), float(points), not self._points_left, self._time > self._max_steps, {}

    def render(self) -> Any:
        symbols = {cell: _SYMBOLS[content] for cell, content in self._board.items()}
        return draw(SIDE, symbols | {self._eater: "E"}, _COLOURS, self.render_mode)

    def _observe(self) -> Observation:
        (x, y), content = self._eater, self._board.get
        cells = [(name, "content", content((x + dx, y + dy), "wall")) for (dx, dy), name in VIEW.items()]
        eater = ("eater", "x", x), ("eater", "y", y), ("eater", "score", self._score)
        return {"time": self._time, "facts": (*eater, *cells, *LAYOUT)}
