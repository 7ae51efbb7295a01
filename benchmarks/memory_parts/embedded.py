"""Writes on a file beside bare SQLite, and bytes in process."""

import gc
import random
import shutil
import sqlite3
import time
import tracemalloc
from argparse import Namespace
from contextlib import closing

import kgmem
from benchmarks.measuring import at_most, in_turns, verdict
from benchmarks.memory_workloads import SMALL, fill, new_facts


def file_writes(options: Namespace) -> None:
    seed, ours_path, bare_path = (options.folder / f"{name}.kgmem" for name in ("seed", "ours", "bare"))
    with kgmem.open(seed, timeline=False) as memory:
        fill(memory, SMALL)
        serials = memory._store.serial
    facts = new_facts(random.Random(0), SMALL, 5_000)

    for kind in ("episodic", "semantic"):

        def ours(kind: str = kind) -> float:
            with kgmem.open(shutil.copy(seed, ours_path)) as memory:
                start = time.perf_counter()
                with memory.batch():
                    for step, triple in enumerate(facts, 100):
                        memory.remember(triple, kind=kind, time=step)
                return (time.perf_counter() - start) / len(facts)

        def bare(kind: str = kind) -> float:
            """The very rows that kgmem has just left, into the same tables, under the same settings."""
            with closing(sqlite3.connect(ours_path)) as written:
                rows = written.execute(f"SELECT * FROM {kind} WHERE serial > ? ORDER BY serial", (serials,))
                rows = rows.fetchall()
            with kgmem.open(shutil.copy(seed, bare_path)) as memory:
                connection = memory._store._database.connection
                start = time.perf_counter()
                connection.execute("BEGIN")
                connection.executemany(f"INSERT OR REPLACE INTO {kind} VALUES ({','.join('?' * 11)})", rows)
                connection.execute("COMMIT")
                return (time.perf_counter() - start) / len(rows)

        mine, theirs = in_turns(ours, bare)
        at_most(f"{kind.capitalize()} write on a file, in one batch", mine, "executemany", theirs, 3)


def size(options: Namespace) -> None:
    gc.collect()
    tracemalloc.start()
    memory = kgmem.open(timeline=False, episodic_capacity=options.large // 2)
    fill(memory, options.large)
    memory.recall("object 1", "atlocation")
    memory.recall()  # builds the order that eviction uses, for both kinds
    memory.recall(by="strength")
    gc.collect()
    each = tracemalloc.get_traced_memory()[0] / (len(memory.episodic) + len(memory.semantic))
    tracemalloc.stop()
    verdict(f"In process at {options.large:,}", f"{each:.0f} bytes a memory", "at most 500", each <= 500)
