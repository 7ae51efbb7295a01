"""The workload, the clock and the report that the memory's benchmarks share."""

import os
import random
import statistics
import time
import uuid
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import kgmem

SMALL = 10_000
Fact = tuple[str, str, str]


def fact(number: int) -> Fact:
    """Fact n of a world where each head is seen in two places. Its strings are fresh, like parsed ones."""
    return f"object {number // 2}", "atlocation", f"room {number * 7 % 101}"


def fill(memory: kgmem.MemorySystem, size: int) -> None:
    """Half episodic and half semantic, four memories to a head."""
    for start in range(0, size // 2, 10_000):
        with memory.batch():
            for first in range(start, min(start + 10_000, size // 2), 1000):
                memory.observe([fact(number) for number in range(first, min(first + 1000, size // 2))])


def new_facts(rng: random.Random, size: int, count: int) -> list[Fact]:
    """Facts about held heads. Half of them are held too, so that a semantic write reinforces."""
    picks = [fact(rng.randrange(size // 2)) for _ in range(count)]
    return [(head, relation, tail if rng.random() < 0.5 else f"room {rng.randrange(10**6)}")
            for head, relation, tail in picks]  # fmt: skip


def events_table(options: Namespace) -> Path:
    """The files of --events as one table, or else made-up events of about ICEWS14's size."""
    if options.events:
        rows = [row for path in options.events for row in path.read_text(encoding="utf-8").splitlines()[1:]]
    else:
        rng = random.Random(0)
        rows = ["\t".join((*fact(rng.randrange(60_000)), str(number // 250))) for number in range(90_000)]
    table = options.folder / "events.tsv"
    table.write_text("\n".join(["head\trelation\ttail\ttime", *rows]), encoding="utf-8")
    return table


def seconds_each(work: Callable[[Any], object], items: Iterable[Any]) -> float:
    items = list(items)
    start = time.perf_counter()
    for item in items:
        work(item)
    return (time.perf_counter() - start) / len(items)


def in_turns(*sides: Callable[[], float], rounds: int = 9) -> list[float]:
    """Each side's median, after one round to warm up."""
    timings = [[side() for side in sides] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*timings, strict=True)]


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def verdict(work: str, figures: str, target: str, holds: bool) -> None:
    print(f"{work}: {figures}; target {target}: {'holds' if holds else 'MISSED'}", flush=True)


def at_most(work: str, ours: float, peer: str, theirs: float, limit: float) -> None:
    figures = f"{duration(ours)}, {peer} {duration(theirs)}, ratio {ours / theirs:.2f}"
    verdict(work, figures, f"at most {limit:g}", ours / theirs <= limit)


@cache
def neo4j_server() -> tuple[str, tuple[str, str]]:
    if uri := os.environ.get("KGMEM_TEST_NEO4J_URI"):
        return uri, (os.environ.get("NEO4J_USERNAME", "neo4j"), os.environ["NEO4J_PASSWORD"])
    from kgmem.stores import launcher

    server = launcher.start()
    return server.uri, server.auth


@contextmanager
def scratch_memory(kind: str, folder: Path, **settings: Any) -> Iterator[kgmem.MemorySystem]:
    """A fresh agent, which on Neo4j is emptied afterwards."""
    agent = f"benchmark-{uuid.uuid4().hex[:8]}"
    if kind != "neo4j":
        with kgmem.open(folder / f"{agent}.kgmem" if kind == "file" else None, **settings) as memory:
            yield memory
        return
    uri, auth = neo4j_server()
    with kgmem.open(uri, auth=auth, agent=agent, **settings) as memory:
        try:
            yield memory
        finally:
            memory.clear()
