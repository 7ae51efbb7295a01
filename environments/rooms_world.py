"""The worlds of Rooms: a maze, and objects that stay, wander or are carried."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from kgmem.environments import world_file
from kgmem.environments.checks import whole, wrong
from kgmem.environments.world_file import MAX_NAMES, WorldSource, chances, mapping, section
from kgmem.errors import InputError

MOVES = ("north", "east", "south", "west", "stay")
OFFSETS = ((-1, 0), (0, 1), (1, 0), (0, -1))
WALL = "wall"
AGENT = "agent"
_KINDS = ("static", "independent", "dependent")


class Lottery:
    """Turns a uniform draw into one of some numbered outcomes."""

    def __init__(self, outcomes: list[int], weights: list[float]) -> None:
        total = sum(weights)
        self.outcomes = outcomes
        self.bounds = [bound / total for bound in accumulate(weights[:-1])]

    def pick(self, draw: float) -> int:
        return self.outcomes[bisect(self.bounds, draw)]


@dataclass(frozen=True)
class RoomsWorld:
    """Rooms and objects are known by their positions in `rooms` and `objects`."""

    rooms: list[str]
    doors: list[list[int | None]]
    """Each room's neighbours to the north, east, south and west; None is a wall."""
    objects: list[str]
    starts: list[Lottery]
    agent_start: Lottery
    wanders: dict[int, list[Lottery]]
    """For each independent object, its next room from each room."""
    clings: dict[int, list[tuple[int, float]]]
    """For each dependent object, its possible carriers and the chance that each offers."""
    asked: list[float]
    """The chance that a question is about each object."""

    @classmethod
    def load(cls, source: WorldSource) -> RoomsWorld:
        return world_file.load_world(source, _parse, generate_rooms)

    def drift(self, rng: np.random.Generator) -> Iterator[list[int]]:
        """Every object's room at times 0, 1, 2 and on. Nothing that the agent does changes them."""
        draw = _uniforms(rng).__next__
        where = [start.pick(draw()) for start in self.starts]
        while True:
            yield where
            before, where = where, where.copy()
            for wanderer, lotteries in self.wanders.items():
                where[wanderer] = lotteries[before[wanderer]].pick(draw())
            occupied = {before[wanderer] for wanderer in self.wanders}
            for carried, carriers in self.clings.items():
                room = before[carried]
                if room in occupied:
                    offers = [c for c, chance in carriers if before[c] == room and draw() < chance]
                    if offers:
                        where[carried] = where[offers[int(draw() * len(offers))]]


def _uniforms(rng: np.random.Generator) -> Iterator[float]:
    while True:  # in blocks, because a call costs as much as a hundred numbers
        yield from rng.random(512).tolist()


def _parse(content: dict[str, Any]) -> RoomsWorld:
    layout = section(content, "room_config")
    if not layout or WALL in layout:
        raise wrong("'room_config'", layout, f"one room at least, and none named {WALL!r}")
    room_number = {room: number for number, room in enumerate(layout)}
    doors = [_doors(room, sides, room_number) for room, sides in layout.items()]

    def start(owner: str, value: object) -> Lottery:
        found = chances(value, f"The start of {owner!r:.60}", room_number)
        return Lottery([room_number[room] for room in found], list(found.values()))

    placing = section(content, "object_init_config")
    kinds = {kind: section(placing, kind) for kind in _KINDS}
    objects = [name for names in kinds.values() for name in names]
    number = {name: position for position, name in enumerate(objects)}
    if len(number) != len(objects) or AGENT in number:
        raise InputError(f"Each object needs a name of its own, other than {AGENT!r}.")

    moving = section(content, "object_transition_config")
    wandering, clinging = section(moving, "independent"), section(moving, "dependent")
    wanders = {}
    for name in kinds["independent"]:
        habits = section(wandering, name)
        wanders[number[name]] = [
            _wander(section(habits, room), f"The moves of {name!r:.60} in {room!r:.60}", here, doors[here])
            for room, here in room_number.items()
        ]
    clings = {}
    for name in kinds["dependent"]:
        what = f"The carriers of {name!r:.60}"
        offers = chances(section(clinging, name), what, kinds["independent"], sums_to_one=False)
        clings[number[name]] = [(number[carrier], chance) for carrier, chance in offers.items()]

    asking = section(content, "object_question_probs")
    by_name = {name: chance for kind in _KINDS for name, chance in section(asking, kind).items()}
    asked = chances(by_name, "'object_question_probs'", number)
    total = sum(asked.values())
    return RoomsWorld(
        rooms=list(layout),
        doors=doors,
        objects=objects,
        starts=[start(name, value) for names in kinds.values() for name, value in names.items()],
        agent_start=start(AGENT, section(section(placing, AGENT), AGENT)),
        wanders=wanders,
        clings=clings,
        asked=[asked.get(name, 0) / total for name in objects],
    )


def _doors(room: str, value: object, room_number: dict[str, int]) -> list[int | None]:
    sides = mapping(value, f"The room {room!r:.60}")
    for side in MOVES[:4]:
        beyond = sides.get(side)
        if not isinstance(beyond, str) or (beyond != WALL and beyond not in room_number):
            raise wrong(f"The {side} side of {room!r:.60}", beyond, f"a room or {WALL!r}")
    return [room_number.get(sides[side]) for side in MOVES[:4]]


def _wander(value: object, what: str, here: int, doors: list[int | None]) -> Lottery:
    found = chances(value, what, MOVES)
    beyond = dict(zip(MOVES, [here if door is None else door for door in [*doors, None]], strict=True))
    return Lottery([beyond[move] for move in found], list(found.values()))


def _grow_maze(rng: np.random.Generator, rooms: int) -> list[tuple[int, int]]:
    """Connected cells that fill about two thirds of a square, as the paper's maze does."""
    side = int(np.ceil(np.sqrt(rooms / 0.66)))
    cells: set[tuple[int, int]] = set()
    # Cheapest first over random costs gives corridors and holes; plain growth gives a blob.
    cost = rng.random((side, side))
    frontier = {(int(rng.integers(side)), int(rng.integers(side)))}
    while len(cells) < rooms:
        row, column = cell = min(frontier, key=cost.__getitem__)
        cells.add(cell)
        around = {(row + down, column + right) for down, right in OFFSETS}
        frontier = (frontier | {c for c in around if min(c) >= 0 and max(c) < side}) - cells
    return sorted(cells)


def generate_rooms(
    seed: int = 0,
    *,
    rooms: int = 32,
    static: int = 8,
    independent: int = 8,
    dependent: int = 8,
    suffix: str = "",
) -> dict[str, Any]:
    """The content of a world file. `suffix` ends every name, to keep two worlds' names apart.

    Chances are drawn as for the paper's world: staying from 0.6 to 1, all others from Beta(1/2, 1/2).
    """
    rng = np.random.default_rng(whole(seed, "seed", 0))
    cells = _grow_maze(rng, whole(rooms, "rooms", 1, MAX_NAMES))
    room_at = {cell: f"room_{number:03}{suffix}" for number, cell in enumerate(cells)}
    layout = {
        room: {
            side: room_at.get((r + dr, c + dc), WALL) for side, (dr, dc) in zip(MOVES, OFFSETS, strict=False)
        }
        for (r, c), room in room_at.items()
    }
    room_names = list(layout)
    names = {
        kind: [f"{kind[:3]}_{number:03}{suffix}" for number in range(whole(count, kind, 0, MAX_NAMES))]
        for kind, count in zip(_KINDS, (static, independent, dependent), strict=True)
    }

    def weights(keys: list[str], total: float | None = None) -> dict[str, float]:
        drawn = rng.beta(0.5, 0.5, len(keys))
        return dict(
            zip(keys, (drawn if total is None else drawn / drawn.sum() * total).tolist(), strict=True)
        )

    def habit(sides: dict[str, str]) -> dict[str, float]:
        exits = [side for side, beyond in sides.items() if beyond != WALL]
        stay = float(rng.uniform(0.6, 1)) if exits else 1.0
        return {**dict.fromkeys(MOVES, 0.0), **weights(exits, 1 - stay), "stay": stay}

    whole(static + independent + dependent, "The number of objects", 1, MAX_NAMES)
    asked = weights([name for kind in _KINDS for name in names[kind]], 1)
    starts = {kind: {name: {room_names[rng.integers(rooms)]: 1} for name in names[kind]} for kind in _KINDS}
    return {
        "room_config": layout,
        "object_init_config": {**starts, AGENT: {AGENT: {room_names[0]: 1}}},
        "object_transition_config": {
            "static": dict.fromkeys(names["static"]),
            "independent": {
                name: {room: habit(sides) for room, sides in layout.items()} for name in names["independent"]
            },
            "dependent": {name: weights(names["independent"]) for name in names["dependent"]},
            AGENT: {AGENT: None},
        },
        "object_question_probs": {
            **{kind: {name: asked[name] for name in names[kind]} for kind in _KINDS},
            AGENT: {AGENT: 0},
        },
    }
