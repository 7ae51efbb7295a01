"""The long runs that play this package's own environments."""

from __future__ import annotations

import random
from collections.abc import Iterator
from itertools import count
from typing import Any

from kgmem.agents.experiments._streams import Changes, Stream, Varying, graph, settings
from kgmem.environments.eaters import LAYOUT, NEIGHBOURS, POINTS, VIEW, EatersEnv
from kgmem.environments.grids import DIRECTIONS, Cell, neighbour
from kgmem.environments.tanksoar import MOVES, RuleTank, Senses, TankSoarEnv
from kgmem.environments.tanksoar.senses import SIDE

_MAPPED = ("obstacle", "energy", "health", "missiles")


def _beliefs(node: str, content: str | None) -> list[Any]:
    return [
        (node, kind, "unknown" if content is None else "yes" if content == kind else "no") for kind in _MAPPED
    ]


def _tank(episodes: int, seed: int) -> Changes:
    """A tank that wanders alone, and keeps what it has seen in a map."""
    nodes = {(x, y): f"@cell {x},{y}" for x in range(SIDE) for y in range(SIDE)}
    fixed = [
        ("state", "tank", "@tank"),
        ("state", "command", "@command"),
        ("state", "map", "@map"),
        *settings(66),
    ]
    for cell, node in nodes.items():
        fixed += [
            ("@map", "cell", node),
            (node, "x", cell[0]),
            (node, "y", cell[1]),
            (node, "terrain", "flat"),
        ]
        fixed += [
            (node, way, nodes[to]) for d, way in enumerate(DIRECTIONS) if (to := neighbour(cell, d)) in nodes
        ]
        fixed += _beliefs(node, None)
    known: dict[Cell, str] = {}
    env, varying, rng = TankSoarEnv(seed, opponent=False), Varying(), random.Random(seed)
    observation, over, tank = env.reset(seed=seed)[0], False, RuleTank(seed)
    for time in count():
        senses = Senses.of(observation["facts"])
        command = tank.act(senses)
        state = [(f"@{h}", r, f"@{t}" if r == "sees" else t) for h, r, t in observation["facts"]]
        state += [
            ("@command", "move", MOVES[command.move].replace(" ", "-")),
            ("@command", "radar", command.radar),
        ]
        state += [
            ("@tank", "clock", time),
            ("@tank", "random", rng.random()),
        ]  # both are on Soar's input link
        state += [(nodes[senses.x, senses.y], "occupant", "me")]
        added, removed = varying.changes(state)
        for cell, content in senses.in_sight().items():
            if known.get(cell) != content and cell in nodes:
                old, new = _beliefs(nodes[cell], known.get(cell)), _beliefs(nodes[cell], content)
                known[cell] = content
                if time:
                    added += graph(triple for triple in new if triple not in old)
                    removed += graph(triple for triple in old if triple not in new)
                else:
                    fixed = [triple for triple in fixed if triple not in old] + new
        yield (added if time else graph(fixed) + added), removed
        if over:
            observation, over = env.reset(options={"keep_chargers": True})[0], False
        else:
            observation, _, _, over, _ = env.step(command._asdict())


def _eaters_states(seed: int) -> Iterator[list[Any]]:
    """A greedy eater."""
    env = EatersEnv(max_steps=500)
    observation, over = env.reset(seed=seed)[0], False
    rng = random.Random(seed)
    nodes = {name: f"@{name}" for name in ("eater", *VIEW.values())}
    while True:
        facts = observation["facts"][: -len(LAYOUT)]
        contents = {head: tail for head, _, tail in facts}
        values = [POINTS.get(contents[cell], -1) for cell in NEIGHBOURS]
        best = max(values)
        move = rng.choice([way for way in range(4) if values[way] == best])
        yield [*((nodes[head], r, tail) for head, r, tail in facts), ("@eater", "move", DIRECTIONS[move])]
        if over:
            observation, over = env.reset()[0], False
        else:
            observation, _, terminated, truncated, _ = env.step(move)
            over = terminated or truncated


def _eaters(episodes: int, seed: int) -> Changes:
    fixed = [("state", "eater", "@eater"), ("state", "view", "@view"), *settings(42)]
    for (dx, dy), name in VIEW.items():
        fixed += [("@view", "cell", f"@{name}"), (f"@{name}", "dx", dx), (f"@{name}", "dy", dy)]
    first, varying = graph(fixed + [(f"@{head}", way, f"@{tail}") for head, way, tail in LAYOUT]), Varying()
    for state in _eaters_states(seed):
        added, removed = varying.changes(state)
        yield first + added, removed
        first = []


_TANK, _COMMAND, _CELL = "state tank @t", "state command @c", "state map @m, @m cell @cell"
TANKSOAR = Stream(
    _tank,
    {
        "missiles on radar": f"{_TANK}, @t sees @e, @e content missiles",
        "energy charger on radar": f"{_TANK}, @t sees @e, @e content energy",
        "health charger just ahead": f"{_TANK}, @t sees @e, @e content health, @e lane center, @e distance 1",
        "missiles and charger at once": f"{_TANK}, @t sees @e, @e content missiles, "
        "@t sees @f, @f content energy",
        "a tank, never seen": f"{_TANK}, @t sees @e, @e content tank, @e lane left, @e distance 2",
        "on the charger": f"{_TANK}, @t on energy",
        "at a position": f"{_TANK}, @t x 7, @t y 2",
        "same pose and energy": f"{_TANK}, @t x 3, @t y 12, @t facing west, @t energy 777",
        "at a time long ago": f"{_TANK}, @t clock 100, @t facing north",
        "turned left with radar, blocked": f"{_TANK}, @t blocked forward, {_COMMAND}, "
        "@c move turn-left, @c radar 4",
        "drove on with no energy": f"{_TANK}, @t energy 0, {_COMMAND}, @c move forward",
        "drove into a wall, never done": f"{_TANK}, @t blocked forward, {_COMMAND}, @c move forward",
        "at a cell of the map": f"{_CELL}, @cell x 7, @cell y 2, @cell occupant me",
        "map cell unexplored": f"{_CELL}, @cell x 14, @cell y 14, @cell obstacle unknown",
        "on the map, south of missiles": f"{_CELL}, @cell occupant me, @cell north @n, @n missiles yes",
    },
)

_HERE = "state eater @e, @e in @h"
EATERS = Stream(
    _eaters,
    {
        "at a position": "state eater @e, @e x 3, @e y 11",
        "same position and score": "state eater @e, @e x 3, @e y 11, @e score 505",
        "bonus to the north": f"{_HERE}, @h north @n, @n content bonus",
        "bonus two to the east": f"{_HERE}, @h east @a, @a east @b, @b content bonus",
        "food east, bonus west": f"{_HERE}, @h east @a, @a content food, @h west @b, @b content bonus",
        "moved east beside a wall": f"{_HERE}, @h north @n, @n content wall, @e move east",
        "passed over a bonus, never done": f"{_HERE}, @h east @a, @a content food, "
        "@h west @b, @b content bonus, @e move east",
    },
)
