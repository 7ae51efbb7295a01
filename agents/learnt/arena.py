"""Many episodes of an environment stepped at once, for training, on the worlds' own dynamics.

An arena knows the future of its episodes, so it can say what a memory is worth: how many of the
remaining questions it would be expected to answer if it never changed again. Only rewards use that.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import Protocol

import numpy as np

from kgmem.agents.learnt.snapshot import BITS, FIELD, Array, Numbering
from kgmem.environments.room_world import AT, RoomWorld
from kgmem.environments.rooms import QUESTIONS, STEPS, room_facts
from kgmem.environments.rooms_world import RoomsWorld
from kgmem.errors import InputError

MAX_ROOM_STEPS = 2048
MAX_ROOMS_OBJECTS = 512


class Arena(Protocol):
    names: list[str]
    """The names of the first world."""
    steps: int
    asked_per_step: int
    most_facts: int
    questions: Array
    """[episodes, questions]: all that may be asked."""

    def begin(self, rng: np.random.Generator, episodes: int, scatter: float = 0) -> None:
        """Start new episodes. That share of them starts in a random room."""

    def facts(self, time: int) -> Array: ...

    def value(self, answers: Array, time: int) -> tuple[Array, Array]:
        """The expected reward of these answers now, and summed from now to the end."""

    def move(self, moves: Array) -> None: ...


class RoomArena:
    """Each sighting is one possible question, with its own chance of being asked at each time."""

    asked_per_step = most_facts = 1

    def __init__(self, worlds: Sequence[RoomWorld]) -> None:
        self.steps = steps = worlds[0].steps
        if steps > MAX_ROOM_STEPS:
            raise InputError(f"Training takes at most {MAX_ROOM_STEPS:,} steps. Lower 'last_timestep'.")
        self._seen = np.zeros((len(worlds), steps), np.int64)
        self._chance = np.zeros((len(worlds), steps, steps), np.float32)
        for index, world in enumerate(worlds):
            numbering = Numbering((), owners=True)
            latest = {}
            for time, (fact, askable) in enumerate(islice(world.stream(), steps)):
                self._seen[index, time], latest[fact] = numbering.fact(fact), time
                self._chance[index, time, [latest[held] for held in askable]] = 1 / len(askable)
            if index == 0:
                for triple in world.commonsense:
                    numbering.fact(triple)
                self.names = numbering.own_names()
        self._to_come = self._chance[:, ::-1].cumsum(1)[:, ::-1]

    def begin(self, rng: np.random.Generator, episodes: int, scatter: float = 0) -> None:
        self._world = rng.integers(len(self._seen), size=episodes)
        self.questions = self._seen[self._world] >> BITS
        self._truths = self._seen[self._world] & FIELD

    def facts(self, time: int) -> Array:
        return self._seen[self._world, time, None]

    def value(self, answers: Array, time: int) -> tuple[Array, Array]:
        right = answers == self._truths
        return (right * self._chance[self._world, time]).sum(1), (
            right * self._to_come[self._world, time]
        ).sum(1)

    def move(self, moves: Array) -> None:
        pass


class RoomsArena:
    """The worlds must be of one size."""

    steps, asked_per_step = STEPS, QUESTIONS

    def __init__(self, worlds: Sequence[RoomsWorld]) -> None:
        if len(worlds[0].objects) > MAX_ROOMS_OBJECTS:
            raise InputError(f"Training takes at most {MAX_ROOMS_OBJECTS} objects. Use a smaller world.")
        self._worlds = worlds
        self.most_facts = 5 + len(worlds[0].objects)
        numberings = [Numbering([*world.rooms, *world.objects], owners=False) for world in worlds]
        self.names = numberings[0].own_names()
        pairs = list(zip(worlds, numberings, strict=True))
        self._room_names = np.array([[n.number(room) for room in w.rooms] for w, n in pairs])
        self._room_facts = np.array([[list(map(n.fact, seen)) for seen in room_facts(w)] for w, n in pairs])
        self._questions = np.array([[n.fact((o, AT, AT)) >> BITS for o in w.objects] for w, n in pairs])
        self._asked = np.array([world.asked for world in worlds], np.float32) * QUESTIONS
        self._beyond = np.array(
            [
                [[i if to is None else to for to in [*doors, i]] for i, doors in enumerate(w.doors)]
                for w in worlds
            ]
        )

    def begin(self, rng: np.random.Generator, episodes: int, scatter: float = 0) -> None:
        self._world = rng.integers(len(self._worlds), size=episodes)
        worlds = [self._worlds[index] for index in self._world]
        self._room = np.array([world.agent_start.pick(rng.random()) for world in worlds])
        anywhere = rng.integers(len(worlds[0].rooms), size=episodes)
        self._room = np.where(rng.random(episodes) < scatter, anywhere, self._room)
        where = np.array([list(islice(world.drift(rng), STEPS)) for world in worlds])
        self._truths = self._room_names[self._world[:, None, None], where].astype(np.int16)
        self._shuffle = rng.random(where.shape)
        self.questions = self._questions[self._world]

    def facts(self, time: int) -> Array:
        here = self._room_names[self._world, self._room, None]
        present = self._truths[:, time] == here
        order = np.argsort(self._shuffle[:, time] - present, 1)
        objects = np.take_along_axis((self.questions << BITS | here) * present, order, 1)
        return np.concatenate([self._room_facts[self._world, self._room], objects], 1)

    def value(self, answers: Array, time: int) -> tuple[Array, Array]:
        right = self._truths[:, time:] == answers.astype(np.int16)[:, None]
        asked = self._asked[self._world]
        return (right[:, 0] * asked).sum(1), (right.sum(1, dtype=np.float32) * asked).sum(1)

    def move(self, moves: Array) -> None:
        self._room = self._beyond[self._world, self._room, moves]
