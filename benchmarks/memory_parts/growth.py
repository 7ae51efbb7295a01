"""With all three capacities set, a long run must grow neither the process, the file nor the graph."""

import gc
import random
from argparse import Namespace

import neo4j
import psutil

import kgmem
from benchmarks.measuring import verdict
from benchmarks.stores import neo4j_server, scratch_memory

CAPACITIES = {"episodic_capacity": 500, "semantic_capacity": 500, "timeline_capacity": 500}


def _measure(kind: str, memory: kgmem.MemorySystem, options: Namespace) -> dict[str, int]:
    gc.collect()
    sizes = {"bytes of the process": psutil.Process().memory_info().rss}
    if kind == "file":
        sizes["bytes of the file"] = sum(path.stat().st_size for path in options.folder.iterdir())
    if kind == "neo4j":
        uri, auth = neo4j_server()
        with neo4j.GraphDatabase.driver(uri, auth=auth) as driver:
            nodes = driver.execute_query("MATCH (n {agent: $agent}) RETURN count(n)", agent=memory.agent)
        sizes["nodes"] = nodes.records[0][0]
    return sizes


def _live(memory: kgmem.MemorySystem, rng: random.Random, steps: range) -> None:
    for start in range(0, len(steps), 10):
        with memory.batch():
            for step in steps[start : start + 10]:
                echo = kgmem.Blank(f"echo {step}")  # names and blanks that never come again
                facts = [("robot", "at", f"room {rng.randrange(50)}"), ("robot", "hears", echo)]
                memory.observe([*facts, (echo, "from", f"visitor {step}")])


def run(options: Namespace) -> None:
    for kind in options.stores.split(","):
        steps, rng = 5_000 if kind == "neo4j" else options.large, random.Random(0)
        with scratch_memory(kind, options.folder, decay=0.99, strength_floor=0.1, **CAPACITIES) as memory:
            _live(memory, rng, range(steps // 4))
            early = _measure(kind, memory, options)
            _live(memory, rng, range(steps // 4, steps))
            for name, late in _measure(kind, memory, options).items():
                figures = f"{early[name]:,} at step {steps // 4:,}, {late:,} at step {steps:,}"
                verdict(f"Growth, {kind}, {name}", figures, "within 5%", late <= 1.05 * early[name])
