"""Opening, recall and eviction at a million memories, beside the same at ten thousand."""

import random
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from itertools import count

import kgmem
from benchmarks.measuring import at_most, in_turns, seconds_each
from benchmarks.memory_workloads import SMALL, fact, fill
from benchmarks.stores import scratch_memory

_rng = random.Random(0)
_unseen = count(10**8)


def _recall(memory: kgmem.MemorySystem, size: int, calls: int, by: str) -> float:
    # Every round asks about other heads, drawn from all that are held.
    cues = [fact(_rng.randrange(size // 2))[:2] for _ in range(calls)]
    return seconds_each(lambda cue: memory.recall(*cue, by=by), cues)


def _evict(memory: kgmem.MemorySystem, size: int, calls: int) -> float:
    """Each write evicts one memory of each kind."""
    return seconds_each(memory.remember, [fact(next(_unseen)) for _ in range(calls)])


def _reopen(memory: kgmem.MemorySystem, size: int, calls: int) -> float:
    def open_and_recall(cue: tuple[str, str]) -> None:
        with kgmem.open(memory._store._database.path) as opened:
            assert opened.recall(*cue)

    return seconds_each(open_and_recall, [fact(_rng.randrange(size // 2))[:2] for _ in range(50)])


def run(options: Namespace) -> None:
    for kind in options.stores.split(","):
        calls = {"process": 2000, "file": 500, "neo4j": 100}[kind]
        works: dict[str, Callable[..., float]] = {
            **({"Opening and one recall": _reopen} if kind == "file" else {}),
            "Recall by recency": partial(_recall, by="recency"),
            "Recall by strength": partial(_recall, by="strength"),
            "A write that evicts": _evict,
        }
        with (
            scratch_memory(kind, options.folder, timeline=False) as large,
            scratch_memory(kind, options.folder, timeline=False) as small,
        ):
            sides = ((large, options.large), (small, SMALL))
            for memory, size in sides:
                fill(memory, size)
                memory.configure(episodic_capacity=size // 2, semantic_capacity=size // 2)
            for name, work in works.items():
                ours, theirs = in_turns(*(partial(work, memory, size, calls) for memory, size in sides))
                at_most(f"{name}, {kind}, at {options.large:,}", ours, f"at {SMALL:,}", theirs, 2)
