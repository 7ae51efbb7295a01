"""All that passes between a tank and the game: what it senses, and what it commands."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from kgmem.environments.grids import DIRECTIONS, Cell, neighbour

SIDE = 15
MAX_RADAR = SIDE - 1
SIDES = ("forward", "right", "backward", "left")
"""Directions from the tank's point of view, clockwise."""
MOVES = (*SIDES, "turn right", "turn left", "stay")
FORWARD, RIGHT, BACKWARD, LEFT, TURN_RIGHT, TURN_LEFT, STAY = range(7)
LANES = {"left": -1, "center": 0, "right": 1}

Fact = tuple[str, str, str | int]


class Command(NamedTuple):
    """`command._asdict()` is an action of the environment."""

    move: int = STAY
    fire: int = 0
    radar: int = 0
    shields: int = 0


class Echo(NamedTuple):
    content: str
    lane: str
    distance: int


class Senses(NamedTuple):
    """An observation's facts as a record. A field's name, with spaces for underscores, is its relation."""

    x: int
    y: int
    facing: str
    health: int
    energy: int
    missiles: int
    shields: int
    score: int
    enemy_score: int
    radar_distance: int
    smell: int | None = None
    sound: str | None = None
    on: str | None = None
    blocked: tuple[str, ...] = ()
    incoming: tuple[str, ...] = ()
    radar_waves: tuple[str, ...] = ()
    echoes: tuple[Echo, ...] = ()

    def facts(self) -> tuple[Fact, ...]:
        facts: list[Any] = [("tank", name, value) for name, value in zip(_SINGLE, self) if value is not None]  # noqa: B905
        for relation, sides in zip(_SEVERAL, (self.blocked, self.incoming, self.radar_waves), strict=True):
            facts += [("tank", relation, side) for side in sides]
        for content, lane, distance in self.echoes:
            echo = f"echo {lane} {distance}"
            facts += (
                ("tank", "sees", echo),
                (echo, "content", content),
                (echo, "lane", lane),
                (echo, "distance", distance),
            )
        return tuple(facts)

    @classmethod
    def of(cls, facts: Iterable[Fact]) -> "Senses":
        fields: dict[str, Any] = {}
        echoes: dict[str, dict[str, Any]] = {}
        for head, relation, tail in facts:
            if head != "tank":
                echoes.setdefault(head, {})[relation] = tail
            elif relation != "sees":
                field = relation.replace(" ", "_")
                fields[field] = (*fields.get(field, ()), tail) if relation in _SEVERAL else tail
        return cls(**fields, echoes=tuple(Echo(**echo) for echo in echoes.values()))

    def enemy(self) -> Echo | None:
        return next((echo for echo in self.echoes if echo.content == "tank"), None)

    def in_sight(self) -> dict[Cell, str]:
        """What is in the tank's own cell and each that its radar covers, by position on the board."""
        facing, here = DIRECTIONS.index(self.facing), (self.x, self.y)
        contents = {(echo.lane, echo.distance): echo.content for echo in self.echoes}
        cells = {}
        for distance in range(self.radar_distance + 1 if self.radar_distance else 0):
            ahead = neighbour(here, facing, distance)
            for lane, offset in LANES.items():
                cells[neighbour(ahead, facing + 1, offset)] = contents.get((lane, distance), "open")
        return cells | {here: self.on or "open"}


_RELATIONS = [field.replace("_", " ") for field in Senses._fields]
_SINGLE, _SEVERAL = _RELATIONS[:-4], _RELATIONS[-4:-1]
