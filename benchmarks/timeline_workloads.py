"""Four seeded streams of episodes shaped like those of Derbinsky, Li and Laird (AAAI 2012), with 14 cues.

In the generators "_:x" is a blank and "?x" a cue's blank; `workload` gives kgmem's terms.
"""

import itertools
import random
from functools import lru_cache

from kgmem import Blank, Var

ROOT = "state"
STEPS = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}


def _changes(fixed, states):
    """Turn a constant part and a stream of varying parts into (added, removed) pairs."""
    old = {}
    for state in states:
        new = dict.fromkeys(state)
        yield fixed + [t for t in new if t not in old], [t for t in old if t not in new]
        fixed, old = [], new


def _links(cells):
    return [
        (cells[x, y], way, cells[x + dx, y + dy])
        for x, y in cells
        for way, (dx, dy) in STEPS.items()
        if (x + dx, y + dy) in cells
    ]


def words(n, seed):
    """The last three words of a Zipf stream. One trigram of common words occurs once, early on."""
    once, never, rare = ("w3", "w1", "w2"), ("w2", "w1", "w3"), "zebra"

    def states():
        rng = random.Random(seed)
        vocabulary = [f"w{rank}" for rank in range(1, 20001)]
        weights = list(itertools.accumulate(1 / (rank + 1) for rank in range(1, 20001)))
        planted, gram = dict(enumerate((rare, *once), n // 20)), ("w9", "w9", "w9")
        for time in range(n):
            word = planted.get(time)
            while word is None or (time not in planted and (*gram[1:], word) in (once, never)):
                word = rng.choices(vocabulary, cum_weights=weights)[0]
            gram = (*gram[1:], word)
            yield [("_:gram", slot, w) for slot, w in zip(("first", "second", "third"), gram, strict=False)]

    def cue(*gram):
        return [
            (ROOT, "context", "?c"),
            *(("?c", slot, w) for slot, w in zip(("first", "second", "third"), gram, strict=False)),
        ]

    return _changes([(ROOT, "context", "_:gram")], states()), [
        ("common word", cue("w1")),
        ("rare word", cue(rare)),
        ("common bigram", cue("w3", "w1")),
        ("trigram long ago", cue(*once)),
        ("trigram never", cue(*never)),
    ]


def eaters(n, seed):
    """A 5x5 view of a 15x15 board. The move is a fresh identifier in every episode."""
    view = {(x, y): f"_:v{x},{y}" for x in range(-2, 3) for y in range(-2, 3)}
    fixed = [
        (ROOT, "eater", "_:me"),
        (ROOT, "view", "_:view"),
        (ROOT, "my-location", view[0, 0]),
        (ROOT, "rules", "_:rules"),
    ]
    for (x, y), cell in view.items():
        fixed += [("_:view", "cell", cell), (cell, "dx", x), (cell, "dy", y)]
    fixed += _links(view) + [("_:rules", f"setting{i}", i) for i in range(39)]

    def states():
        rng = random.Random(seed)
        walls = {(x, y) for x in range(15) for y in range(15) if rng.random() < 0.04} - {(7, 7), (3, 11)}
        x = y = 7
        for time in range(n):
            if time % 3000 == 0:  # a new game
                score = 0
                board = {
                    (a, b): "bonusfood" if a % 3 == 0 else "normalfood"
                    for a in range(15)
                    for b in range(15)
                    if (a, b) not in walls
                }
            options = [
                (way, (x + dx, y + dy)) for way, (dx, dy) in STEPS.items() if (x + dx, y + dy) in board
            ]
            way, (x, y) = rng.choice(options)
            score += {"bonusfood": 10, "normalfood": 5, "empty": 0}[board[x, y]]
            board[x, y] = "empty"
            yield [
                ("_:me", "x", x),
                ("_:me", "y", y),
                ("_:me", "score", score),
                (ROOT, "move", f"_:m{time}"),
                (f"_:m{time}", "direction", way),
                *((cell, "content", board.get((x + a, y + b), "wall")) for (a, b), cell in view.items()),
            ]

    here = (ROOT, "my-location", "?h")
    return _changes(fixed, states()), [
        ("position", [(ROOT, "eater", "?e"), ("?e", "x", 3), ("?e", "y", 11)]),
        (
            "food east and west",
            [
                here,
                ("?h", "east", "?e"),
                ("?e", "content", "normalfood"),
                ("?h", "west", "?w"),
                ("?w", "content", "bonusfood"),
            ],
        ),
        (
            "move beside wall",
            [
                here,
                ("?h", "north", "?n"),
                ("?n", "content", "wall"),
                (ROOT, "move", "?m"),
                ("?m", "direction", "east"),
            ],
        ),
        ("partial match", [(ROOT, "eater", "?e"), ("?e", "x", 3), ("?e", "y", 11), ("?e", "score", 1)]),
    ]


def tank(n, seed):
    """A 15x15 map held in the state, a tank that roams it, and radar echoes with fresh identifiers."""
    cells = {(x, y): f"_:c{x},{y}" for x in range(15) for y in range(15)}
    rng = random.Random(seed)
    fixed = [(ROOT, "map", "_:map"), (ROOT, "tank", "_:tank"), (ROOT, "radar", "_:radar")]
    for (x, y), cell in cells.items():
        fixed += [
            ("_:map", "cell", cell),
            (cell, "x", x),
            (cell, "y", y),
            (cell, "explored", "yes"),
            *((cell, name, rng.choice(("yes", "no"))) for name in ("cover", "energy", "health", "mined")),
        ]
    fixed += _links(cells)

    def states():
        x = y = 0  # the tank starts in a corner that closes after the first twentieth of the run
        for time in range(n):
            ways = [
                way
                for way, (dx, dy) in STEPS.items()
                if (x + dx, y + dy) in cells and (time < n // 20 or (x + dx, y + dy) != (0, 0))
            ]
            way = rng.choice(ways)
            if time:
                x, y = x + STEPS[way][0], y + STEPS[way][1]
            state = [
                ("_:tank", "x", x),
                ("_:tank", "y", y),
                ("_:tank", "direction", way),
                ("_:tank", "clock", time),
                ("_:tank", "energy", 1000 - time % 100 * 10),
                (cells[x, y], "occupant", "me"),
            ]
            for i in range(rng.randint(1, 3)):
                echo, kind = f"_:r{time}.{i}", rng.choices(("open", "obstacle", "missiles"), (70, 29, 1))[0]
                state += [
                    ("_:radar", kind, echo),
                    (echo, "distance", rng.randint(1, 8)),
                    (echo, "position", rng.choice(("left", "center", "right"))),
                ]
            yield state

    def cell(x, y):
        return [
            (ROOT, "map", "?m"),
            ("?m", "cell", "?c"),
            ("?c", "x", x),
            ("?c", "y", y),
            ("?c", "occupant", "me"),
        ]

    return _changes(fixed, states()), [
        ("missiles on radar", [(ROOT, "radar", "?r"), ("?r", "missiles", "?m"), ("?m", "position", "left")]),
        ("map cell", cell(7, 9)),
        ("map cell long ago", cell(0, 0)),
    ]


def past_states(n):
    return {"state 100 ago": n - 101, "state long ago": n // 20}


def blocks(n, seed, count=8):
    """Random moves in a blocks world. Each move replaces an "ontop" relation with a fresh identifier."""
    names = "ABCDEFGHIJKLMNOP"[:count]
    fixed = [(ROOT, "table", "_:table"), ("_:table", "name", "table")]
    for name in names:
        fixed += [(ROOT, "block", f"_:{name}"), (f"_:{name}", "name", name)]

    def states():
        rng = random.Random(seed)
        under, relation = dict.fromkeys(names, "table"), {name: f"_:on{name}" for name in names}
        for time in range(n):
            clear = [name for name in names if name not in under.values()]
            top, target = rng.choice(
                [(a, b) for a in clear for b in (*clear, "table") if b not in (a, under[a])]
            )
            under[top], relation[top] = target, f"_:on{time}"
            state = [(f"_:{name}", "clear", "yes") for name in names if name not in under.values()]
            for name, on in relation.items():
                state += [(ROOT, "ontop", on), (on, "top", f"_:{name}"), (on, "bottom", f"_:{under[name]}")]
            yield state

    def cue(index):
        state = fixed + next(itertools.islice(states(), max(index, 0), None))
        return [tuple("?" + x[2:] if x.startswith("_:") else x for x in triple) for triple in state]

    return _changes(fixed, states()), ((label, cue(index)) for label, index in past_states(n).items())


WORKLOADS = {"words": words, "eaters": eaters, "tank": tank, "blocks": blocks}


# Soar's default ordering follows memory addresses, and with it some cues of these two take minutes.
SOAR_ORDERING = {"words": "undefined", "eaters": "undefined", "tank": "dfs", "blocks": "mcv"}


@lru_cache(4096, typed=True)
def _term(value):
    if isinstance(value, str) and value.startswith(("_:", "?")):
        return Blank(value.removeprefix("_:").removeprefix("?"))
    return value


def _terms(triples):
    return [(_term(head), relation, _term(tail)) for head, relation, tail in triples]


def stream(name, episodes, seed=1):
    """An iterator of (added, removed), one for each episode."""
    return ((_terms(added), _terms(removed)) for added, removed in WORKLOADS[name](episodes, seed)[0])


def workload(name, episodes, seed=1):
    """The stream, and a dict of named cues."""
    cues = WORKLOADS[name](episodes, seed)[1]
    return stream(name, episodes, seed), {label: _terms(cue) for label, cue in cues}


def cues_now(name, timeline):
    """A workload's cues for a timeline of any length, without generating its stream again."""
    if name != "blocks":
        return workload(name, 1)[1]
    return {label: timeline.episode(index + 1).triples for label, index in past_states(len(timeline)).items()}


def fresh_cue(timeline, rng):
    """A cue of a new shape, and options for it: a few paths down from the root of a random episode.

    A third of the cues take one value from another episode, so that they may match only in part.
    """

    def triples():
        return sorted(timeline.episode(rng.randint(1, len(timeline))).triples, key=repr)

    def paths(episode, count):
        below = {}
        for triple in episode:
            below.setdefault(triple[0], []).append(triple)
        chosen, depth = {}, {ROOT: 0}
        for _ in range(count):
            node = ROOT
            while ways := [t for t in below.get(node, ()) if depth.get(t[2], 99) > depth[node]]:
                relation = rng.choice(sorted({triple[1] for triple in ways}))
                triple = rng.choice([triple for triple in ways if triple[1] == relation])
                chosen[triple] = None
                if not isinstance(triple[2], Blank) or depth[node] == 4:
                    break
                depth.setdefault(triple[2], depth[node] + 1)
                node = triple[2]
        return list(chosen)

    cue, options = paths(triples(), rng.randint(1, 8)), {}
    values = [index for index, triple in enumerate(cue) if not isinstance(triple[2], Blank)]
    if values and rng.random() < 1 / 3:
        head, relation, tail = cue[index := rng.choice(values)]
        others = [t[2] for t in triples() if t[1] == relation and not isinstance(t[2], Blank)]
        cue[index] = head, relation, rng.choice(others or [tail])
    if values and rng.random() < 0.2:
        index = rng.choice(values)
        cue[index] = (*cue[index][:2], Var("value"))
    if rng.random() < 0.3:
        cue = [tuple(Var(t.label) if isinstance(t, Blank) else t for t in triple) for triple in cue]
    if rng.random() < 0.15:
        options["negative"] = paths(triples(), 1)
    if rng.random() < 0.15:
        options["before"] = rng.randint(2, len(timeline))
    if rng.random() < 0.15:
        options["weights"] = {triple: rng.uniform(0.1, 2) for triple in cue}
    return cue, options
