"""What the two board games share: directions, walls, routes and drawing."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

Cell = tuple[int, int]
"""x counts east and y south, from the north-west corner."""
Colour = tuple[int, int, int]

DIRECTIONS = ("north", "east", "south", "west")
STEPS = ((0, -1), (1, 0), (0, 1), (-1, 0))
_PIXELS = 24


def neighbour(cell: Cell, direction: int, distance: int = 1) -> Cell:
    dx, dy = STEPS[direction % 4]
    return cell[0] + dx * distance, cell[1] + dy * distance


def flood(start: Cell, passable: Callable[[Cell], bool]) -> Iterator[tuple[Cell, int, int]]:
    """Each other cell within reach, nearest first, with its distance and the first direction to take."""
    queue, seen = [(start, 0, 0)], {start}
    for cell, distance, first in queue:
        for direction in range(4):
            following = neighbour(cell, direction)
            if following not in seen:
                seen.add(following)
                if passable(following):
                    queue.append((following, distance + 1, first if distance else direction))
                    yield queue[-1]


def floor_plan(side: int, walls: int, longest: int, rng: random.Random) -> list[Cell]:
    """The open cells of a square with straight walls. No two walls touch, so every cell is within reach."""
    floor = {(x, y) for x in range(side) for y in range(side)}
    crowded: set[Cell] = set()
    for _ in range(walls):
        start, direction = (rng.randrange(side), rng.randrange(side)), rng.randrange(4)
        wall = {neighbour(start, direction, step) for step in range(rng.randint(1, longest))}
        if wall.isdisjoint(crowded):
            floor -= wall
            crowded.update((x + dx, y + dy) for x, y in wall for dx in (-1, 0, 1) for dy in (-1, 0, 1))
    return sorted(floor)


def draw(
    side: int, symbols: Mapping[Cell, str], colours: Mapping[str, Colour], mode: str | None
) -> str | NDArray[np.uint8] | None:
    """The board inside its outer wall, as text or as an image. A cell with no symbol is a wall."""
    rows: Sequence[Sequence[str]] = [
        [symbols.get((x, y), "#") for x in range(-1, side + 1)] for y in range(-1, side + 1)
    ]
    if mode == "rgb_array":
        image = np.array([[colours[symbol] for symbol in row] for row in rows], dtype=np.uint8)
        return image.repeat(_PIXELS, axis=0).repeat(_PIXELS, axis=1)
    return "\n".join(" ".join(row) for row in rows) if mode else None
