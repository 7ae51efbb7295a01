"""Plays a batch of episodes in an arena, and turns them into transitions."""

from __future__ import annotations

import random
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from kgmem.agents.learnt.arena import Arena
from kgmem.agents.learnt.array_memory import EPISODIC, FORGET, SEMANTIC, ArrayMemory
from kgmem.agents.learnt.brain import Brain
from kgmem.agents.learnt.config import FILING, MOVING
from kgmem.agents.learnt.dqn import Transitions
from kgmem.agents.learnt.snapshot import (
    AGENT_ID,
    AT_ID,
    BITS,
    FIELD,
    NORTH_ID,
    WALL_ID,
    Array,
    Numbering,
    Snapshot,
    fields,
    last_match,
)
from kgmem.agents.rules import remembered_door


@dataclass
class _Record:
    """One policy's decisions, each for every episode."""

    states: list[Snapshot] = field(default_factory=list)
    actions: list[Array] = field(default_factory=list)
    rewards: list[Array] = field(default_factory=list)

    def transitions(self, reward_scale: float) -> Transitions:
        def by_episode(steps: Collection[Array]) -> Array:
            stacked = np.stack(list(steps), 1)
            return stacked.reshape(-1, *stacked.shape[2:])

        last = np.zeros((len(self.rewards[0]), len(self.rewards)), bool)
        last[:, -1] = True
        states = Snapshot(*map(by_episode, zip(*self.states, strict=True)))
        rewards = (by_episode(self.rewards) * reward_scale).astype(np.float32)
        return Transitions(states, by_episode(self.actions), rewards, last.ravel())


class _PerfectMemory:
    """Keeps every last sighting. What it gains is the luck of the walk, which no filing can change."""

    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._answers = np.zeros_like(arena.questions)
        self._worth = np.zeros(len(arena.questions))

    def gain(self, facts: Array, time: int) -> Array:
        seen, position = last_match(self._arena.questions, facts >> BITS)
        self._answers = np.where(seen, facts.take(position) & FIELD, self._answers)
        expected, worth = self._arena.value(self._answers, time)
        gain: Array = worth - self._worth
        self._worth = worth - expected
        return gain


class Rollout:
    """Plays the arena's current episodes. A rule moves until `moves_learnt`, as in the papers' first phase.

    The policy in `role` takes random actions at the rate `epsilon`, and its transitions are kept.
    """

    def __init__(
        self,
        brain: Brain,
        arena: Arena,
        rng: np.random.Generator,
        role: str,
        epsilon: float,
        moves_learnt: bool,
    ) -> None:
        self._brain, self._arena, self._rng = brain, arena, rng
        self._role, self._epsilon, self._moves_learnt = role, epsilon, moves_learnt
        self._records = {FILING: _Record(), MOVING: _Record()}
        self._episodes = len(arena.questions)
        self.scores = self._play()
        """Each episode's expected score."""

    def transitions(self) -> Transitions:
        return self._records[self._role].transitions(self._brain.config.reward_scale)

    def _play(self) -> Array:
        arena, config, memory = self._arena, self._brain.config, self._fresh_memory()
        filings, moves = self._records[FILING], self._records[MOVING]
        scores, perfect = np.zeros(self._episodes), _PerfectMemory(arena)
        worth_before = arena.value(memory.recall(arena.questions), 0)[1]
        for time in range(arena.steps):
            facts = arena.facts(time)
            writes = self._file(memory, facts)
            expected, worth = arena.value(memory.recall(arena.questions), time)
            scores += expected
            if config.paper:
                filing_reward = moving_reward = self._rng.binomial(
                    arena.asked_per_step, np.minimum(expected / arena.asked_per_step, 1)
                )
            else:
                # Answers are paid for when they are filed: the gains sum to the score, less the prior's.
                gain, worth_before = worth - worth_before, worth - expected
                luck = perfect.gain(facts, time) if self._role == FILING and self._brain.task.moves else 0
                filing_reward, moving_reward = gain - luck - config.write_cost * writes, np.zeros_like(gain)
                if moves.rewards:
                    moves.rewards[-1] = gain
            filings.rewards.append(filing_reward)
            if self._brain.task.moves:
                arena.move(self._move(memory, facts))
                moves.rewards.append(moving_reward)
            memory.tick()
        return scores

    def _fresh_memory(self) -> ArrayMemory:
        brain, window = self._brain, self._brain.config.window
        capacities = brain.capacities if window is None else (window * self._arena.most_facts, 0)
        memory = ArrayMemory(self._episodes, capacities, brain.task.decay, brain.task.strength_floor, window)
        numbering = Numbering(brain.names, owners=True)
        prior = np.array(
            [[numbering.fact(triple) for triple in brain.prior[: capacities[1]]]] * self._episodes
        )
        memory.file(prior, np.full(prior.shape, SEMANTIC))
        return memory

    def _file(self, memory: ArrayMemory, facts: Array) -> Array:
        """Returns how many facts each episode filed."""
        config = self._brain.config
        if config.window is not None:
            memory.file(facts, np.full(facts.shape, EPISODIC))
            return np.zeros(self._episodes)
        # The papers decide on one fact at a time, and pay only the step's last.
        groups = np.split(facts, facts.shape[1], 1) if config.paper else [facts]
        writes = np.zeros(self._episodes)
        for position, group in enumerate(filter(np.any, groups)):
            if position:
                self._records[FILING].rewards.append(np.zeros(self._episodes))
            actions = np.array(config.filing_actions)[
                self._choose(FILING, memory.snapshot(group), group.shape[1])
            ]
            memory.file(group, actions)
            writes += ((actions != FORGET) & (group != 0)).sum(1)
        return writes

    def _move(self, memory: ArrayMemory, facts: Array) -> Array:
        if self._moves_learnt:
            return self._choose(MOVING, memory.snapshot(facts), 1)[:, 0]
        if self._brain.config.paper:
            return self._remembered_doors(memory, facts)
        open_doors = facts[:, :4] & FIELD != WALL_ID
        moves: Array = (open_doors + self._rng.random(open_doors.shape)).argmax(1)
        return moves

    def _remembered_doors(self, memory: ArrayMemory, facts: Array) -> Array:
        rooms = memory.recall(np.full((self._episodes, 1), AGENT_ID << BITS | AT_ID))[:, 0]
        held = fields(np.concatenate(memory.snapshot(facts)[1:3], 1)).tolist()
        rng = random.Random(self._rng.random())
        sides = [
            [(side - NORTH_ID, tail == WALL_ID) for _, head, side, tail in row if room and head == room]
            for room, row in zip(rooms, held, strict=True)
        ]
        return np.array([remembered_door(known, rng) for known in sides])

    def _choose(self, role: str, state: Snapshot, choices: int) -> Array:
        config, epsilon = self._brain.config, self._epsilon if role == self._role else 0
        options = len(config.filing_actions) if role == FILING else 5
        actions = np.zeros((self._episodes, choices), np.int8)
        if epsilon < 1:
            values = self._brain.values(role, state).parts.cpu().numpy()
            if role == MOVING and config.temperature:
                values = values + config.temperature * self._rng.gumbel(size=values.shape)
            actions[:, : values.shape[1]] = values.argmax(2)
        if epsilon:
            exploring = self._rng.random(actions.shape) < epsilon
            actions[exploring] = self._rng.integers(options, size=np.count_nonzero(exploring))
        if role == self._role:
            self._records[role].states.append(state)
            self._records[role].actions.append(actions)
        return actions
