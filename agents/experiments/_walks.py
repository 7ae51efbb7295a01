"""Random walks through the planning instances, as the graphs that Soar's planning agent holds.

An object is an anonymous node with a name. A relation between two is a node of its own, which keeps a whole
state acyclic, as a cue must be.
"""

from __future__ import annotations

import random
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from kgmem import Blank
from kgmem.agents.flags import PatternFlags
from kgmem.environments.planning import PlanningEnv

SIZES = {
    "blocksworld": (6, 8, 10, 12),
    "eight-puzzle": (2, 3, 4),
    "grid": (3, 4, 5, 6),
    "gripper": (4, 8, 12, 16),
    "hanoi": (4, 6, 8, 10),
    "logistics": (2, 3, 4, 5),
    "maze": (4, 5, 6, 7),
    "miconic": (4, 6, 8),
    "mine-eater": (3, 4, 5),
    "mystery": (3, 4, 5, 6),
    "rockets": (2, 3, 4, 5),
    "taxi": (3, 4, 5),
}
INSTANCES = [(domain, size) for domain, sizes in SIZES.items() for size in sizes]
FLAG = ("state", "shows", "pattern")
# These use up their fuel, food or locks, after which a walk would see few states; so it starts again.
_RESTARTS = dict.fromkeys(("grid", "mine-eater", "mystery", "rockets"), 500)

Triples = list[Any]
Changes = list[tuple[Triples, Triples]]
_blank = cache(Blank)


class Walk(NamedTuple):
    changes: Changes
    """What each episode adds and removes."""
    flagged: Changes
    """The same, with `FLAG` wherever the state has the shape of the chosen one."""
    cues: dict[str, Triples]
    chosen: int
    """The time of the state that the cues describe."""


@cache
def _as_nodes(fact: tuple[str, str, Any]) -> tuple[Any, ...]:
    head, relation, tail = fact
    if head == "the world":
        return (("state", relation, "yes"),)
    if relation == "is a":
        return ("state", "object", _blank(head)), (_blank(head), "type", tail), (_blank(head), "name", head)
    if tail is True:
        return ((_blank(head), relation, "yes"),)
    node = _blank(f"{relation} {head} {tail}")
    return ("state", relation, node), (node, "first", _blank(head)), (node, "second", _blank(tail))


@cache
def _as_edge(fact: tuple[str, str, Any]) -> tuple[Any, ...]:
    """A fact with nameless objects. It is all that flagging needs, in a third of the triples."""
    head, relation, tail = fact
    return _blank(head), relation, tail if tail is True or relation == "is a" else _blank(tail)


def _graph(facts: Iterable[Any]) -> Triples:
    return [triple for fact in facts for triple in _as_nodes(fact)]


def walk(domain: str, size: int, episodes: int, seed: int) -> Walk:
    env, rng = PlanningEnv(domain, seed, size=size, max_steps=_RESTARTS.get(domain)), random.Random(seed)
    chosen, over = rng.randint(1, episodes), True
    steps, state, held = [], [], set[Any]()
    for time in range(1, episodes + 1):
        if over:
            (observation, info), over = env.reset(), False
        else:
            observation, _, terminated, truncated, info = env.step(rng.choice(info["actions"]))
            over = terminated or truncated
        facts = set(observation["facts"])
        steps.append((sorted(facts - held, key=lambda fact: (fact[1] != "is a", fact)), sorted(held - facts)))
        held = facts
        if time == chosen:
            state = list(observation["facts"])

    flags, shown = PatternFlags({FLAG[2]: map(_as_edge, state)}), list[Any]()
    changes, flagged = [], []
    for added, removed in steps:
        changes.append((_graph(added), _graph(removed)))
        showing = flags.update(map(_as_edge, added), map(_as_edge, removed))
        flagged.append(
            changes[-1] if showing == shown else (changes[-1][0] + showing, changes[-1][1] + shown)
        )
        shown = showing
    whole = _graph(state)
    cues = {
        "repeated": whole,
        "nameless": [triple for triple in whole if triple[1] != "name"],
        "flagged": [FLAG],
    }
    return Walk(changes, flagged, cues, chosen)
