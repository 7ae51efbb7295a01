"""Seeded, solvable problems for the twelve bundled domains, written as PDDL."""

import itertools
import random
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple


class Problem(NamedTuple):
    objects: dict[str, list[str]]
    """Names by type."""
    init: list[str]
    goal: list[str]


def _names(stem: str, count: int) -> list[str]:
    return [f"{stem}{number}" for number in range(1, count + 1)]


def _lattice(columns: int, rows: int) -> tuple[list[str], list[tuple[str, str]]]:
    """The cells of a rectangle, row by row, and each pair of neighbours once."""
    cells = {(x, y): f"cell{x}-{y}" for y in range(rows) for x in range(columns)}
    pairs = [(cells[x, y], cells[to]) for x, y in cells for to in ((x + 1, y), (x, y + 1)) if to in cells]
    return list(cells.values()), pairs


def _both_ways(predicate: str, pairs: Iterable[tuple[str, str]]) -> list[str]:
    return [f"{predicate} {a} {b}" for pair in pairs for a, b in (pair, pair[::-1])]


def _deliveries(items: list[str], places: Sequence[str], rng: random.Random) -> tuple[list[str], list[str]]:
    """Where each item starts, and another place where it must end."""
    trips = {item: rng.sample(places, 2) for item in items}
    return [f"at {item} {trips[item][0]}" for item in items], [
        f"at {item} {trips[item][1]}" for item in items
    ]


def _blocksworld(size: int, rng: random.Random) -> Problem:
    blocks = _names("block", size)
    towers: list[list[str]] = [[]]
    for block in rng.sample(blocks, size):
        towers[-1].append(block)
        if len(towers) == 1 or rng.random() < 0.3:
            towers.append([])
    init = ["hand-free"]
    for tower in filter(None, towers):
        init += [f"clear {tower[0]}", f"on-table {tower[-1]}"]
        init += [f"on {top} {below}" for top, below in itertools.pairwise(tower)]
    return Problem({"block": blocks}, init, [f"on {a} {b}" for a, b in itertools.pairwise(blocks)])


def _eight_puzzle(size: int, rng: random.Random) -> Problem:
    cells, pairs = _lattice(size, 3)
    tiles = _names("tile", len(cells) - 1)
    board, vacant = dict(zip(cells, tiles, strict=False)), cells[-1]
    goal = [f"at {tile} {cell}" for cell, tile in board.items()]
    for _ in range(50 * size * 2 + 1):  # half of all layouts have no solution; an odd walk is never solved
        source = rng.choice([a if b == vacant else b for a, b in pairs if vacant in (a, b)])
        board[vacant], vacant = board.pop(source), source
    init = [f"vacant {vacant}", *(f"at {tile} {cell}" for cell, tile in board.items())]
    return Problem({"tile": tiles, "cell": cells}, init + _both_ways("next-to", pairs), goal)


def _grid(size: int, rng: random.Random) -> Problem:
    cells, pairs = _lattice(size, size)
    keys, shapes = _names("key", size), _names("shape", 2)
    open_cells, doors = cells[:-size], cells[-size:]
    init = [f"robot-in {cells[0]}", "hand-free", *_both_ways("next-to", pairs)]
    for key, door, shape in zip(keys, rng.sample(doors, size), itertools.cycle(shapes)):
        init += [f"at {key} {rng.choice(open_cells)}", f"key-shape {key} {shape}"]
        init += [f"locked {door}", f"lock-shape {door} {shape}"]
    goal = [f"at {key} {rng.choice(doors)}" for key in keys]
    return Problem({"cell": cells, "key": keys, "shape": shapes}, init, goal)


def _gripper(size: int, rng: random.Random) -> Problem:
    balls, rooms = _names("ball", size), _names("room", 2)
    init, goal = _deliveries(balls, rooms, rng)
    init += ["robot-in room1", "free left", "free right"]
    return Problem({"room": rooms, "ball": balls, "gripper": ["left", "right"]}, init, goal)


def _hanoi(size: int, rng: random.Random) -> Problem:
    discs, pegs = _names("disc", size), _names("peg", 3)
    start, spare, end = rng.sample(pegs, 3)

    def pile(peg: str) -> list[str]:
        return [f"on {disc} {below}" for disc, below in itertools.pairwise([*discs, peg])]

    init = ["clear disc1", f"clear {spare}", f"clear {end}", *pile(start)]
    init += [f"fits-on {a} {b}" for a, b in itertools.combinations(discs + pegs, 2) if a in discs]
    return Problem({"disc": discs, "peg": pegs}, init, pile(end))


def _logistics(size: int, rng: random.Random) -> Problem:
    objects = {kind: _names(kind, size) for kind in ("city", "airport", "depot", "truck")}
    objects |= {"plane": _names("plane", size // 2), "parcel": _names("parcel", 2 * size)}
    init, goal = _deliveries(objects["parcel"], objects["airport"] + objects["depot"], rng)
    for n in range(1, size + 1):
        init += [f"in-city airport{n} city{n}", f"in-city depot{n} city{n}", f"at truck{n} depot{n}"]
    init += [f"at {plane} {rng.choice(objects['airport'])}" for plane in objects["plane"]]
    return Problem(objects, init, goal)


def _maze(size: int, rng: random.Random) -> Problem:
    cells, pairs = _lattice(size, size)
    reached, passages = {cells[0]}, []
    while len(reached) < len(cells):
        passages.append(rng.choice([(a, b) for a, b in pairs if (a in reached) != (b in reached)]))
        reached.update(passages[-1])
    init = [f"at walker1 {cells[0]}", *_both_ways("passage", passages)]
    return Problem({"walker": ["walker1"], "cell": cells}, init, [f"at walker1 {cells[-1]}"])


def _mine_eater(size: int, rng: random.Random) -> Problem:
    cells, pairs = _lattice(size, size)
    others = rng.sample(cells[1:], len(cells) - 1)
    mines, food = others[: size - 1], others[size - 1 :][: len(cells) // 2]
    init = [f"eater-in {cells[0]}", *_both_ways("next-to", pairs)]
    init += [f"mined {cell}" for cell in mines] + [f"food {cell}" for cell in food]
    return Problem({"cell": cells}, init, [f"not (food {cell})" for cell in food])


def _miconic(size: int, rng: random.Random) -> Problem:
    floors, passengers = _names("floor", size), _names("passenger", size)
    init = ["lift-at floor1", *(f"above {high} {low}" for low, high in itertools.combinations(floors, 2))]
    for passenger in passengers:
        origin, destination = rng.sample(floors, 2)
        init += [f"origin {passenger} {origin}", f"destination {passenger} {destination}"]
    return Problem({"floor": floors, "passenger": passengers}, init, [f"served {p}" for p in passengers])


def _mystery(size: int, rng: random.Random) -> Problem:
    places, cargo, amounts = _names("place", size), _names("cargo", size), [f"n{n}" for n in range(7)]
    vehicles = _names("vehicle", (size + 1) // 2)
    ring = list(itertools.pairwise([*places, places[0]]))
    init = _both_ways("road", ring) + [f"one-less {a} {b}" for a, b in itertools.pairwise(amounts)]
    init += [f"fuel {place} {rng.choice(amounts[3:])}" for place in places]
    for vehicle in vehicles:
        init += [f"at {vehicle} {rng.choice(places)}", f"room {vehicle} {rng.choice(amounts[1:4])}"]
    starts, ends = _deliveries(cargo, places, rng)
    objects = {"place": places, "cargo": cargo, "vehicle": vehicles, "amount": amounts}
    # Three laps of fuel deliver any two loads, but not always more.
    return Problem(objects, init + starts, ends[:2])


def _rockets(size: int, rng: random.Random) -> Problem:
    rockets, cargo, places = _names("rocket", size), _names("cargo", 3 * size), _names("place", size)
    init = [f"at {item} base" for item in rockets + cargo] + [f"fuelled {rocket}" for rocket in rockets]
    goal = [f"at {item} {rng.choice(places)}" for item in cargo]
    return Problem({"rocket": rockets, "cargo": cargo, "place": ["base", *places]}, init, goal)


def _taxi(size: int, rng: random.Random) -> Problem:
    cells, pairs = _lattice(size, size)
    stands, passengers = rng.sample(cells, 4), _names("passenger", size)
    init, goal = _deliveries(passengers, stands, rng)
    init += [f"taxi-in {rng.choice(cells)}", "seat-free", *(f"stand {cell}" for cell in stands)]
    return Problem({"cell": cells, "passenger": passengers}, init + _both_ways("next-to", pairs), goal)


_GENERATORS: dict[str, tuple[Callable[[int, random.Random], Problem], int]] = {
    "blocksworld": (_blocksworld, 6),
    "eight-puzzle": (_eight_puzzle, 3),
    "grid": (_grid, 4),
    "gripper": (_gripper, 4),
    "hanoi": (_hanoi, 4),
    "logistics": (_logistics, 3),
    "maze": (_maze, 5),
    "miconic": (_miconic, 4),
    "mine-eater": (_mine_eater, 4),
    "mystery": (_mystery, 4),
    "rockets": (_rockets, 2),
    "taxi": (_taxi, 5),
}
DOMAINS = tuple(_GENERATORS)


def generate(domain: str, size: int | None, seed: int) -> str:
    generator, usual_size = _GENERATORS[domain]
    problem = generator(size or usual_size, random.Random(seed))
    objects = " ".join(f"{' '.join(names)} - {kind}" for kind, names in problem.objects.items())
    init, goal = (" ".join(f"({atom})" for atom in atoms) for atoms in (problem.init, problem.goal))
    body = f"(:objects {objects}) (:init {init}) (:goal (and {goal}))"
    return f"(define (problem generated) (:domain {domain}) {body})"
