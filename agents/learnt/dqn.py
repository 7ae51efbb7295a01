"""Double Q-learning from a replay buffer, with a target network and λ-returns."""

from __future__ import annotations

import copy
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kgmem.agents.learnt.brain import Brain
from kgmem.agents.learnt.config import Phase
from kgmem.agents.learnt.networks import QValues
from kgmem.agents.learnt.snapshot import Array, Snapshot


class Transitions(NamedTuple):
    """Whole episodes, one after another, so that each row's next state is in the next row."""

    states: Snapshot
    actions: Array
    rewards: Array
    last: Array


class Replay:
    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._columns: list[Array] = []
        self._added = 0

    def add(self, transitions: Transitions) -> None:
        columns = [column[-self._capacity :] for column in (*transitions.states, *transitions[1:])]
        if not self._columns:
            self._columns = [np.zeros((self._capacity, *c.shape[1:]), c.dtype) for c in columns]
        rows = (self._added + np.arange(len(columns[0]))) % self._capacity
        for kept, column in zip(self._columns, columns, strict=True):
            kept[rows] = column
        self._added += len(rows)

    def sample(self, rng: np.random.Generator, runs: int, length: int) -> Transitions:
        """`runs` runs of `length` rows, with the first row of every run first.

        A run wraps from the newest row to the oldest, which is safe because the newest ends an episode.
        """
        size = min(self._added, self._capacity)
        rows = (np.arange(length)[:, None] + rng.integers(size, size=runs)).ravel() % size
        *states, actions, rewards, last = (column[rows] for column in self._columns)
        return Transitions(Snapshot(*states), actions, rewards, last)


def double_q(online: QValues, target: QValues) -> Tensor:
    """The target network's value of the action that the online network prefers."""
    return target.of(online.best())


def lambda_returns(rewards: Tensor, discounts: Tensor, next_values: Tensor, traces: Tensor) -> Tensor:
    """G_t = r_t + discount_t * ((1 - trace_t) * next_value_t + trace_t * G_t+1), for [steps, runs].

    The last step has no G_t+1, and takes its next value whole.
    """
    returns, following = [], next_values[-1]
    for step in reversed(range(len(rewards))):
        following = rewards[step] + discounts[step] * torch.lerp(next_values[step], following, traces[step])
        returns.append(following)
    return torch.stack(returns[::-1])


class Learner:
    def __init__(self, brain: Brain, phase: Phase) -> None:
        self._brain, self._phase = brain, phase
        self.network = brain.networks[phase.role]
        self.target = copy.deepcopy(self.network).requires_grad_(False)
        self.optimizer = torch.optim.Adam(self.network.parameters(), fused=True)
        self.replay = Replay(phase.replay)
        self._updates = 0

    def learn(self, rng: np.random.Generator, learning_rate: float) -> float:
        """A round's updates. Returns their mean loss."""
        phase, total = self._phase, 0.0
        self.optimizer.param_groups[0]["lr"] = learning_rate
        for _ in range(phase.updates):
            if self._updates % phase.target_every == 0:
                self.target.load_state_dict(self.network.state_dict())
            loss = self.loss(self.replay.sample(rng, phase.batch, phase.segment + 1))
            self.optimizer.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            self.optimizer.step()
            self._updates += 1
            total += loss.item()
        return total / phase.updates

    def loss(self, runs: Transitions) -> Tensor:
        phase, inputs = self._phase, self._brain.inputs(runs.states)
        online: QValues = self.network(inputs)
        actions, rewards, last = (torch.from_numpy(column).to(online.base.device) for column in runs[1:])
        actions = actions[:, : online.parts.shape[1]].long()
        shape = (phase.segment + 1, -1)
        taken = online.of(actions).view(shape)
        with torch.no_grad():
            next_values = double_q(online, self.target(inputs)).view(shape)[1:]
            # A return follows only the steps that the policy would take today (Watkins).
            greedy = (taken == online.of(online.best()).view(shape))[1:]
            discounts = phase.discount * ~last.view(shape)[:-1]
            returns = lambda_returns(rewards.view(shape)[:-1], discounts, next_values, phase.trace * greedy)
        return torch.nn.functional.huber_loss(taken[:-1], returns)
