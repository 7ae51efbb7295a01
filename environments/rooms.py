"""Rooms (Kim et al., 2024): walk a maze, and remember where its objects are."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np

from kgmem.environments import quiz
from kgmem.environments.checks import check_render_mode, whole, wrong
from kgmem.environments.quiz import Action, Observation
from kgmem.environments.room_world import AT, Triple
from kgmem.environments.rooms_world import AGENT, MOVES, WALL, RoomsWorld, generate_rooms
from kgmem.environments.spaces import Answers
from kgmem.environments.world_file import MAX_STEPS, WorldSource

__all__ = ["RoomsEnv", "generate_rooms"]

STEPS = 100
QUESTIONS = 10


def room_facts(world: RoomsWorld) -> list[tuple[Triple, ...]]:
    """What is seen in each room besides its objects: a fact for each move, in the order of the moves."""
    return [
        (
            *(
                (room, MOVES[side], WALL if door is None else world.rooms[door])
                for side, door in enumerate(doors)
            ),
            (AGENT, AT, room),
        )
        for room, doors in zip(world.rooms, world.doors, strict=True)
    ]


class RoomsEnv(gymnasium.Env[Observation, Action]):
    """Static objects stay, independent ones wander, and dependent ones are carried by those.

    Observation: `time`; `facts`, which are the room's four sides such as `("room_000", "north", "wall")`,
    then `("agent", "atlocation", room)`, then the objects present in shuffled order; and `questions`
    such as `("sta_002", "atlocation")`, which are drawn whether or not the object was ever seen.

    Action: `answers`, a room or "" for each question, and `move`, 0 to 4 for north, east, south, west
    and stay. Walking into a wall is staying. Reward: the number of right answers.

    The episode ends after `steps` steps, with an observation that asks nothing.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        world: WorldSource = None,
        *,
        steps: int = STEPS,
        questions: int = QUESTIONS,
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = check_render_mode(render_mode, self.metadata)
        self.world = RoomsWorld.load(world)
        self.steps = whole(steps, "steps", 1, MAX_STEPS)
        self.questions = whole(questions, "questions", 1, 1000)
        self.observation_space = quiz.observation_space(steps, self.world.rooms)
        self.action_space = gymnasium.spaces.Dict(
            answers=Answers(self.world.rooms, questions), move=gymnasium.spaces.Discrete(len(MOVES))
        )
        self._room_facts = room_facts(self.world)
        self._askings = [(name, AT) for name in self.world.objects]
        self._time = self._room = 0
        self._where: list[int] = []
        self._truths: list[str] = []

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._time = 0
        self._room = self.world.agent_start.pick(self.np_random.random())
        self._drift = self.world.drift(self.np_random)
        self._draws = self._draw_questions_and_orders(self.np_random)
        return self._observe(), {}

    def step(self, action: Action) -> tuple[Observation, int, bool, bool, dict[str, Any]]:
        reward = quiz.score(action, self._truths)
        move = action.get("move")
        if not isinstance(move, int | np.integer) or not 0 <= move < len(MOVES):
            raise wrong("An action's 'move'", move, "0 to 4, for north, east, south, west and stay")
        if move < 4 and (beyond := self.world.doors[self._room][move]) is not None:
            self._room = beyond
        self._time += 1
        return self._observe(), reward, self._time == self.steps, False, {}

    def render(self) -> Any:
        """The maze with the agent and every object, as an array of height, width and RGB."""
        if self.render_mode is None:
            return None
        from kgmem.environments.rooms_picture import draw

        return draw(self.world, self._where, self._room, self._time)

    def _draw_questions_and_orders(self, rng: np.random.Generator) -> Iterator[tuple[list[int], list[float]]]:
        objects, block = len(self.world.objects), min(self.steps + 1, 128)
        while True:
            asked = rng.choice(objects, (block, self.questions), p=self.world.asked)
            yield from zip(asked.tolist(), rng.random((block, objects)).tolist(), strict=True)

    def _observe(self) -> Observation:
        where = self._where = next(self._drift)
        asked, order = next(self._draws)
        if self._time == self.steps:
            asked = []
        rooms, here = self.world.rooms, self._room
        facts = self._room_facts[here]
        if here in where:
            present = sorted([i for i, room in enumerate(where) if room == here], key=order.__getitem__)
            facts += tuple([(self.world.objects[i], AT, rooms[here]) for i in present])
        self._truths = [rooms[where[i]] for i in asked]
        return {"time": self._time, "facts": facts, "questions": tuple([self._askings[i] for i in asked])}
