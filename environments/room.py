"""The Room (Kim et al., 2023): remember where people keep their things."""

from __future__ import annotations

from typing import Any

import gymnasium

from kgmem.environments import quiz
from kgmem.environments.checks import check_render_mode
from kgmem.environments.quiz import Action, Observation
from kgmem.environments.room_world import RoomWorld, generate_room
from kgmem.environments.spaces import Answers
from kgmem.environments.world_file import WorldSource

__all__ = ["RoomEnv", "generate_room"]


class RoomEnv(gymnasium.Env[Observation, Action]):
    """People are observed one a step, in alphabetical order, and each follows a routine.

    Observation: `time`, one of `facts` such as `("bob's laptop", "atlocation", "desk")`, and one of
    `questions` such as `("ann's mug", "atlocation")`. It is drawn from the people whose latest sighting
    still holds, so a perfect memory answers them all. The facts are the same in every episode.

    Action: `answers`, one place or "". Reward: 1 if it is right, else 0.

    The episode ends after the world's number of steps, with an observation that asks nothing.
    `reset`'s info holds `commonsense`, the usual place of each thing.
    """

    def __init__(self, world: WorldSource = None, *, render_mode: str | None = None) -> None:
        self.render_mode = check_render_mode(render_mode, self.metadata)
        self.world = RoomWorld.load(world)
        self._stream = list(self.world.stream())
        places = sorted({place for routine in self.world.routines.values() for _, place in routine})
        self.observation_space = quiz.observation_space(self.world.steps, places)
        self.action_space = gymnasium.spaces.Dict(answers=Answers(places, 1))
        self._time = 0
        self._draws: list[float] = []
        self._truths: tuple[str, ...] = ()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._time = 0
        self._draws = self.np_random.random(self.world.steps).tolist()
        return self._observe(), {"commonsense": self.world.commonsense}

    def step(self, action: Action) -> tuple[Observation, int, bool, bool, dict[str, Any]]:
        reward = quiz.score(action, self._truths)
        self._time += 1
        return self._observe(), reward, self._time == self.world.steps, False, {}

    def _observe(self) -> Observation:
        fact, askable = self._stream[self._time]
        if self._time == self.world.steps:
            self._truths = ()
            return {"time": self._time, "facts": (fact,), "questions": ()}
        head, relation, place = askable[int(self._draws[self._time] * len(askable))]
        self._truths = (place,)
        return {"time": self._time, "facts": (fact,), "questions": ((head, relation),)}
