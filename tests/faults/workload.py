"""A repeatable stream of writes of every sort, and a way to compare what two memories hold."""

import random

import kgmem

SETTINGS = {
    "episodic_capacity": 60,
    "semantic_capacity": 30,
    "timeline_capacity": 40,
    "decay": 0.9,
    "strength_floor": 0.5,
}


def _facts(rng, count):
    return [(f"thing{rng.randrange(12)}", "at", f"room{rng.randrange(6)}") for _ in range(count)]


def write(memory, number, folder):
    """The write of that number. Each is one transaction."""
    rng = random.Random(number)
    sort = number % 8
    if sort == 1:
        with memory.batch():
            for _ in range(rng.choice((3, 60))):
                memory.observe(_facts(rng, 6))
            memory.remember(_facts(rng, 1)[0], kind="semantic", strength=2)
    elif sort == 3:
        table, now = folder / "rows.csv", memory.now or 0
        rows = [f"{','.join(fact)},{now + rng.randint(-2, 9)}\n" for fact in _facts(rng, 40)]
        table.write_text("head,relation,tail,time\n" + "".join(rows))
        memory.load(table)
    elif sort == 5:
        memory.erase(f"thing{rng.randrange(12)}")
    elif sort == 7:
        memory.remember(_facts(rng, 1)[0])
    else:
        memory.observe(_facts(rng, 8), qualifiers={"by": f"thing{rng.randrange(12)}"})


def contents(memory):
    episodes, episode = [], memory.timeline.next(-(2**62))
    while episode:
        episodes.append((episode.time, frozenset(episode.triples)))
        episode = memory.timeline.next(episode.time)
    views = [list(view) for view in (memory.short_term, memory.episodic, memory.semantic)]
    recalled = [memory.recall_all(f"thing{number}", "at") for number in range(12)]
    return memory.now, views, recalled, episodes


def twin():
    return kgmem.open(**SETTINGS)
