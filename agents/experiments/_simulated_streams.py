"""The simulated long runs, which have the shape of the paper's Mario and robot, not their programs."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, count, cycle
from typing import Any

from kgmem.agents.experiments._streams import Changes, Stream, Varying, graph, settings

_ROWS, _COLUMNS, _LEVEL_LENGTH = 16, 22, 320
_SCROLL_SPEED = 1.0
"""Columns an episode, on average. It sets the rate of change."""


def _level(rng: random.Random) -> list[list[str]]:
    """Columns of tiles, each from the ground up."""
    columns: list[list[str]] = []
    while len(columns) < _LEVEL_LENGTH:
        ground, above = rng.randint(2, 5), rng.choice(("air", "air", "brick", "coin", "question"))
        column = ["ground"] * ground + ["pipe" if rng.random() < 0.1 else "air"] * 2 + ["air", above]
        columns += [column + ["air"] * (_ROWS - len(column))] * rng.randint(1, 3)
    return columns


def _tiles(level: list[list[str]], left: int) -> dict[Any, None]:
    return dict.fromkeys(
        (f"@tile {x},{y}", "type", level[left + x][y]) for x in range(_COLUMNS) for y in range(_ROWS)
    )


@dataclass
class _Monster:
    node: str
    kind: str
    winged: str
    x: float


def _actors(rng: random.Random) -> Iterator[tuple[int, list[Any]]]:
    """The leftmost column in view, and all that is not a tile. Dying or finishing starts the level again."""
    monsters: list[_Monster] = []
    x, size, coins = 0.0, "small", 0
    for time in count():
        speed, height = rng.uniform(0, 2 * _SCROLL_SPEED), max(0.0, 3 * math.sin(time / 2.5))
        x += speed
        monsters = [monster for monster in monsters if monster.x > x - 6]
        if rng.random() < 0.18:
            kind, winged = rng.choice(("goomba", "koopa", "spiky")), "yes" if rng.random() < 0.2 else "no"
            monsters.append(_Monster(f"@monster {time}", kind, winged, x + 14))
        if rng.random() < 0.01:
            size, coins = rng.choice(("small", "small", "big", "fiery")), coins + 1
        if x >= _LEVEL_LENGTH - _COLUMNS or rng.random() < 0.002:
            x, size, coins, monsters = 0.0, "small", 0, []
        values = {
            "x": round(x, 2),
            "y": round(height, 2),
            "speed": round(speed, 2),
            "size": size,
            "coins": coins,
        }
        state = [("@hero", name, value) for name, value in values.items()]
        goal = "move-right"
        for monster in monsters:
            monster.x -= 0.2
            node, dx, lift = monster.node, monster.x - x, math.sin(monster.x) * (monster.winged == "yes")
            threat = abs(dx) < 3
            goal = "tackle" if threat else goal
            state += [
                ("state", "monster", node),
                (node, "type", monster.kind),
                (node, "winged", monster.winged),
            ]
            state += [(node, "dx", round(dx, 2)), (node, "dy", round(2 * lift - height, 2) + 0.0)]
            state += [(node, "flying", "down" if lift < 0 else "up" if lift else "no")]
            state += [(node, "threat", "yes" if threat else "no")]
        state += [("@task", "goal", goal), ("@task", "jump", "yes" if height else "no")]
        yield int(x), [*state, ("@task", "run", "yes" if speed > _SCROLL_SPEED else "no")]


def _platform(episodes: int, seed: int) -> Changes:
    rng, varying = random.Random(seed), Varying()
    level = _level(rng)
    fixed = [
        ("state", "hero", "@hero"),
        ("state", "task", "@task"),
        ("state", "scene", "@scene"),
        *settings(170),
    ]
    for y in range(_ROWS):
        fixed += [("@scene", "row", f"@row {y}"), (f"@row {y}", "number", y)]
        for x in range(_COLUMNS):
            tile = f"@tile {x},{y}"
            fixed += [(f"@row {y}", "tile", tile), (tile, "x", x), (tile, "y", y), (tile, "layer", "front")]
    scrolls: dict[tuple[int | None, int], tuple[list[Any], list[Any]]] = {}
    shown = None
    for left, state in _actors(rng):
        if (shown, left) not in scrolls:  # it is always the same level
            old: dict[Any, None] = {} if shown is None else _tiles(level, shown)
            new = _tiles(level, left)
            appearing = [*(fixed if shown is None else ()), *(tile for tile in new if tile not in old)]
            scrolls[shown, left] = graph(appearing), graph(tile for tile in old if tile not in new)
        (appeared, vanished), shown = scrolls[shown, left], left
        added, removed = varying.changes(state)
        yield appeared + added, vanished + removed


_OFFICES, _PATROL = 100, range(10, 100, 9)
_EXPLORING = 10 / 108
"""The share of the paper's run that was spent exploring."""
_SENSING_EVERY = 8


def _office(number: int, rng: random.Random) -> list[Any]:
    room, door, thing = f"@room {number}", f"@door {number}", f"@thing {number}"
    x, y = number % 10 * 5.0, number // 10 * 5.0
    return [
        *(("@map", "room", room), (room, "id", number), (room, "x", x), (room, "y", y), (room, "lit", "yes")),
        *((room, "doorway", door), (door, "id", number), (door, "x", x + 2.5), (door, "y", y)),
        *((room, "holds", thing), (thing, "colour", rng.choice(("red", "green", "blue")))),
        (thing, "shape", rng.choice(("box", "ball", "cone"))),
    ]


def _robot(episodes: int, seed: int) -> Changes:
    """It maps every office, then patrols ten. It thinks much faster than its sensors report."""
    rng, varying = random.Random(seed), Varying()
    readings = max(2, round(episodes * _EXPLORING / _OFFICES / _SENSING_EVERY))
    news = [("state", "robot", "@robot"), ("state", "goal", "@goal"), ("state", "map", "@map"), *settings(75)]
    x = y = 0.0
    previous = 0
    for leg, office in enumerate(chain(range(_OFFICES), cycle(_PATROL))):
        to_x, to_y = office % 10 * 5.0 + 2.5, office // 10 * 5.0
        heading = math.degrees(math.atan2(to_y - y, to_x - x))
        for left in range(readings, 0, -1):
            x, y = x + (to_x - x) / left, y + (to_y - y) / left
            pose = {
                "x": x + rng.gauss(0, 0.02),
                "y": y + rng.gauss(0, 0.02),
                "yaw": heading + rng.gauss(0, 0.3),
            }
            pose |= {f"range-{beam}": (x + beam * y) % 5 + rng.random() for beam in range(5)}
            state: list[Any] = [("@robot", name, round(value, 2) + 0.0) for name, value in pose.items()]
            state += [("@robot", "room", previous), ("@goal", "doorway", office)]
            state += [("@goal", "mission", "explore" if leg < _OFFICES else "patrol")]
            added, removed = varying.changes(state)
            yield graph(news) + added, removed
            news = []
            yield from [((), ())] * (_SENSING_EVERY - 1)
        news, previous = _office(office, rng) if leg < _OFFICES else [], office


_MONSTER, _HERO, _TASK = "state monster @m", "state hero @h", "state task @k"
_TILE = "state scene @s, @s row @r, @r tile @t"
PLATFORM = Stream(
    _platform,
    {
        "a koopa": f"{_MONSTER}, @m type koopa",
        "winged goomba diving, a threat": f"{_MONSTER}, @m type goomba, @m winged yes, "
        "@m flying down, @m threat yes",
        "two threats": f"{_MONSTER}, @m threat yes, @m type spiky, "
        "state monster @n, @n threat yes, @n winged yes",
        "flying without wings, never": f"{_MONSTER}, @m winged no, @m flying up",
        "fiery": f"{_HERO}, @h size fiery",
        "big with many coins": f"{_HERO}, @h size big, @h coins 12",
        "jumped at a spiky": f"{_MONSTER}, @m type spiky, @m threat yes, {_TASK}, @k jump yes",
        "ran while tackling, small": f"{_HERO}, @h size small, {_TASK}, @k goal tackle, @k run yes",
        "ignored a threat, never": f"{_MONSTER}, @m threat yes, {_TASK}, @k goal move-right",
        "a question block anywhere": f"{_TILE}, @t type question",
        "a pipe at a tile": f"{_TILE}, @t x 11, @t y 4, @t type pipe",
        "a coin in a row": f"{_TILE}, @r number 7, @t type coin",
        "a brick in the sky, never": f"{_TILE}, @t y 15, @t type brick",
        "jumped under a brick": f"{_TILE}, @t x 8, @t type brick, {_TASK}, @k jump yes",
    },
)

ROBOT = Stream(
    _robot,
    {
        "heading for doorway 5": "state goal @g, @g doorway 5",
        "patrolling to doorway 46": "state goal @g, @g doorway 46, @g mission patrol",
        "patrolling to doorway 5, never": "state goal @g, @g doorway 5, @g mission patrol",
        "in room 3": "state robot @r, @r room 3",
        "from room 19 to doorway 28": "state robot @r, @r room 19, state goal @g, @g doorway 28",
        "a red ball in some room": "state map @m, @m room @r, @r holds @o, @o colour red, @o shape ball",
    },
)
