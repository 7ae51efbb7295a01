"""Neo4j against the embedded store, with sizes so small that short histories meet every seam."""

import random

import pytest

import kgmem
from kgmem import Blank, Var
from kgmem.stores.neo4j.timeline import circuit, probe, windows
from kgmem.stores.neo4j.timeline.windows import Effort

NAMES = ["a", "b", "c"]
VALUES = [*NAMES, 1, 1.0, "d", "e", "f", "g", "h", "i", "j"]
RELATIONS = ["p", "q", "r"]


@pytest.fixture(params=["roomy", "cramped"])
def small_sizes(request, monkeypatch, short_chapters):
    monkeypatch.setattr(windows, "FIRST_WINDOW", 7)
    monkeypatch.setattr(windows, "FEW_EPISODES", 30)
    monkeypatch.setattr(probe, "FEW_EPISODES", 30)
    monkeypatch.setattr(circuit, "_CHEAP_EDGES", 1)
    if request.param == "cramped":  # most circuits ask less than their cues, and raise false alarms
        monkeypatch.setattr(probe, "_STATEMENT_SETS", 8)
        monkeypatch.setattr(probe, "_STATEMENT_EDGES", 30)
        monkeypatch.setattr(windows, "EFFORTS", (Effort(3, 2, False), Effort(12, 6, True)))


def random_history(rng, length):
    """Episodes in which some triples last and others flicker."""
    blanks = [Blank(f"n{number}") for number in range(5)]
    pool = [
        (
            rng.choice([*NAMES, *blanks, *blanks]),
            rng.choice(RELATIONS),
            rng.choice([*VALUES, *blanks, *blanks]),
        )
        for _ in range(60)
    ]
    flips = [rng.choice([0, 0.01, 0.05, 0.4]) for _ in pool]
    holding = [rng.random() < 0.3 for _ in pool]
    for _ in range(length):
        holding = [
            held != (rng.random() < flip * (2 if held else 1))
            for held, flip in zip(holding, flips, strict=True)
        ]
        yield [triple for triple, held in zip(pool, holding, strict=True) if held]


def random_cue(rng, episodes, size):
    """Triples of one episode, or of two, with some of their terms made variables."""
    source = rng.choice(episodes) + (rng.choice(episodes) if rng.random() < 0.6 else [])
    triples = [rng.choice(source)]
    while len(triples) < size:
        ends = [end for head, _, tail in triples for end in (head, tail)]
        near = [triple for triple in source if triple[0] in ends or triple[2] in ends]
        triples.append(rng.choice(near if rng.random() < 0.7 else source))
    variables = {}

    def generalize(term):
        if not isinstance(term, Blank) and rng.random() < 0.75:
            return term
        name = repr(term) + ("'" if rng.random() < 0.15 else "")
        sort = Blank if isinstance(term, Blank) and rng.random() < 0.7 else Var
        return variables.setdefault(name, sort(name))

    return [(generalize(head), relation, generalize(tail)) for head, relation, tail in triples]


def random_options(rng, episodes, cue):
    last = 2 * len(episodes)
    options = {"exact": rng.random() < 0.2}
    if rng.random() < 0.3:
        options["negative"] = random_cue(rng, episodes, rng.randint(1, 2))
    if rng.random() < 0.3:
        options["weights"] = {triple: rng.choice([0, 0.1, 2, 7.5]) for triple in cue}
    if rng.random() < 0.3:
        options["after"], options["before"] = sorted(rng.sample(range(last + 3), 2))
    if rng.random() < 0.3:
        options["prohibit"] = rng.sample(range(last + 1), last // 2)
    return options


def outcome(memory, cue, options):
    try:
        match = memory.timeline.match(cue, time_limit=300, **options)
    except kgmem.InputError as error:
        assert "cycle" in str(error)
        return "cyclic"
    if match and match.graph_match:
        bound = match.bindings
        triples = {repr(triple) for triple in match.episode.triples}
        value = {end: bound[end.label] for triple in cue for end in triple if isinstance(end, Blank)}
        assert len(set(value.values())) == len(value)
        assert all(isinstance(node, Blank) for node in value.values())
        for triple in cue:
            ends = (bound[end.name] if isinstance(end, Var) else value.get(end, end) for end in triple)
            assert repr(tuple(ends)) in triples
    return match and (match.time, match.graph_match, match.score, match.leaves)


@pytest.mark.parametrize("seed", range(2))
def test_answers_equal_the_embedded_ones(stores, small_sizes, seed):
    rng = random.Random(seed)
    episodes = list(random_history(rng, 150))
    embedded, remote = stores.open("process"), stores.open("neo4j")
    for memory in (embedded, remote):
        for part in (range(60), range(60, 150)):
            with memory.batch():
                for number in part:
                    memory.timeline.record(episodes[number], time=2 * number)
        memory.timeline.trim(20)
    kinds = set()
    for _ in range(40):
        cue = random_cue(rng, episodes, rng.choice([1, 2, 3, 4, 6, 14]))
        options = random_options(rng, episodes, cue)
        expected = outcome(embedded, cue, options)
        assert outcome(remote, cue, options) == expected, (cue, options)
        kinds.add(expected[1] if isinstance(expected, tuple) else expected)
        if rng.random() < 0.3:
            assert remote.timeline.intervals(cue, time_limit=300) == embedded.timeline.intervals(cue), cue
    assert kinds >= {True, False}


def test_a_join_whose_triples_stay_crowded_after_the_server_has_narrowed_it(stores, monkeypatch):
    monkeypatch.setattr(windows, "EFFORTS", (Effort(3, 99, False), Effort(16, 99, True)))
    memory, a, b, c = stores.open("neo4j"), Var("a"), Var("b"), Var("c")
    with memory.batch():
        memory.timeline.record([("x", "to", "y"), ("y", "to", "z"), ("z", "to", "x")])
        for time in range(3):
            inward = [(f"in {time}", "to", f"hub {n}") for n in range(10)]
            memory.timeline.record(inward + [(f"hub {n}", "to", f"out {time}") for n in range(10)])
    triangle = [(a, "to", b), (b, "to", c), (c, "to", a)]
    assert memory.timeline.match(triangle, exact=True, time_limit=300).time == 1
