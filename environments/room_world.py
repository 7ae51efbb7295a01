"""The worlds of the Room: people who move their things by fixed routines."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from kgmem.environments import world_file
from kgmem.environments.checks import whole, wrong
from kgmem.environments.world_file import MAX_NAMES, MAX_STEPS, WorldSource, name, section

AT = "atlocation"
OWNS = "'s "
_MAX_WORK = 5_000_000  # people times steps

Triple = tuple[str, str, str]


@dataclass(frozen=True)
class RoomWorld:
    routines: dict[str, list[tuple[str, str]]]
    """Each person's cycle of (thing, place), in the order in which people are observed."""
    commonsense: tuple[Triple, ...]
    steps: int

    @classmethod
    def load(cls, source: WorldSource) -> RoomWorld:
        return world_file.load_world(source, _parse, generate_room)

    def stream(self) -> Iterator[tuple[Triple, list[Triple]]]:
        """For each time, the fact that is seen and the facts that may be asked for.

        Those are the latest sightings of each person that still hold.
        """
        people = list(self.routines)
        seen: dict[str, tuple[tuple[str, str], Triple]] = {}
        for time in range(self.steps + 1):
            person = people[time % len(people)]
            thing, place = state = self._state(person, time)
            fact = (f"{person}{OWNS}{thing}", AT, place)
            seen[person] = (state, fact)
            yield fact, [held for who, (then, held) in seen.items() if then == self._state(who, time)]

    def _state(self, person: str, time: int) -> tuple[str, str]:
        routine = self.routines[person]
        return routine[time % len(routine)]


def _parse(content: dict[str, Any]) -> RoomWorld:
    routines = {}
    for person, routine in sorted(section(content, "components").items()):
        what = f"The routine of {person!r:.60}"
        if not isinstance(routine, list) or not routine:
            raise wrong(what, routine, "a list of [object, location] pairs")
        routines[person] = [_pair(entry, what) for entry in routine]
    if not routines:
        raise wrong("'components'", {}, "one person at least")
    usual = section(content, "semantic_knowledge")
    commonsense = tuple((thing, AT, name(place, "A usual place")) for thing, place in usual.items())
    most = min(MAX_STEPS, _MAX_WORK // len(routines))
    return RoomWorld(routines, commonsense, whole(content.get("last_timestep"), "'last_timestep'", 1, most))


def _pair(entry: object, what: str) -> tuple[str, str]:
    if not isinstance(entry, list) or len(entry) != 2:
        raise wrong(f"{what}: each entry", entry, "an [object, location] pair")
    thing = name(entry[0], f"{what}: an object")
    if OWNS in thing:
        raise wrong(f"{what}: an object", thing, f"free of {OWNS!r}, which marks its owner")
    return thing, name(entry[1], f"{what}: a location")


_PEOPLE = (
    "ada amir anna ben bo cara chen dana dev eli emma eva finn gia hana hugo ida ines ivan jade jon kai kim "
    "lars lea leo lina luca mai max mia mo nia nils noor olga omar otto pia pim raj rosa ruth sam sara sven "
    "tara teo tess uma ugo vera vic wen will xavi xena yan yara yuki zane zara zeno zoe"
)
_THINGS = "bag ball book bowl brush coat drill key kite lamp laptop mug pen phone scarf towel"
_PLACES = (
    "attic balcony basket bed bench box car cellar chair closet counter cupboard desk drawer floor garage "
    "garden hall hook kitchen locker porch rack shed shelf sink sofa table"
)


def _names(words: str, count: int, suffix: str) -> list[str]:
    stock = words.split()
    return [f"{stock[i % len(stock)]}{i // len(stock) or ''}{suffix}" for i in range(count)]


def generate_room(
    seed: int = 0, *, people: int = 64, things: int = 16, places: int = 28, steps: int = 128, suffix: str = ""
) -> dict[str, Any]:
    """The content of a world file. `suffix` ends every name, to keep two worlds' names apart.

    As in the paper's world, a person has one to three things and keeps each for one to eight steps,
    about two thirds of the time in its usual place.
    """
    rng = np.random.default_rng(whole(seed, "seed", 0))
    thing_names = _names(_THINGS, whole(things, "things", 1, MAX_NAMES), suffix)
    place_names = _names(_PLACES, whole(places, "places", 1, MAX_NAMES), suffix)
    usual = rng.choice(places, things, replace=things > places)
    routines: dict[str, list[list[str]]] = {}
    for person in _names(_PEOPLE, whole(people, "people", 1, MAX_NAMES), suffix):
        routine = routines[person] = []
        for thing in rng.choice(things, min(things, int(rng.integers(1, 4))), replace=False):
            haunts = np.where(rng.random(3) < 0.65, usual[thing], rng.integers(places, size=3))
            routine += [[thing_names[thing], place_names[p]] for p in rng.choice(haunts, rng.integers(1, 9))]
    return {
        "components": routines,
        "semantic_knowledge": {thing: place_names[p] for thing, p in zip(thing_names, usual, strict=True)},
        "last_timestep": whole(steps, "steps", 1, MAX_STEPS),
    }
