"""RDF files beside rdflib, SPARQL at two sizes, and the command's start beside Python's.

    python -m benchmarks.rdf [files] [sparql] [start] [--memories N] [--large N] [--stores process,file]

Files are timed once each, in CPU time. The rest is wall time, the median of rounds taken in turns.
"""

import argparse
import gc
import os
import random
import subprocess
import sys
import time
import venv
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import rdflib
from rdflib.plugins.sparql import prepareQuery

import kgmem
from benchmarks.arguments import parser_for, run_parts
from benchmarks.measuring import at_most, duration, in_turns, seconds_each, verdict
from benchmarks.memory_workloads import SMALL, fill
from benchmarks.stores import scratch_memory

NAME = rdflib.Namespace("urn:kgmem:name:")
# Prepared once, since parsing a query takes rdflib longer than the look-up and would hide its growth.
LOOK_UP = prepareQuery("SELECT ?place { ?thing <urn:kgmem:name:atlocation> ?place }")


def cpu_seconds(work: Callable[[], object]) -> float:
    gc.collect()
    start = time.process_time()
    work()
    return time.process_time() - start


def files(options: argparse.Namespace) -> None:
    path, ours = options.folder / "memory.trig", {}
    for kind in options.stores.split(","):
        with scratch_memory(kind, options.folder) as source, scratch_memory(kind, options.folder) as target:
            fill(source, options.memories)
            ours["export", kind] = cpu_seconds(partial(source.export, path))
            ours["load", kind] = cpu_seconds(partial(target.load, path))
            assert list(target.semantic) == list(source.semantic)
    del source, target  # or the collector would walk them on rdflib's time
    dataset = rdflib.Dataset()
    theirs = {
        "load": cpu_seconds(lambda: dataset.parse(path)),
        "export": cpu_seconds(lambda: dataset.serialize(options.folder / "rdflib.trig", format="trig")),
    }
    print(f"{options.memories:,} memories: {len(dataset):,} triples, {path.stat().st_size:,} bytes")
    for (work, kind), seconds in sorted(ours.items()):
        ratio = theirs[work] / seconds
        figures = f"{duration(seconds)}, rdflib {duration(theirs[work])}, {ratio:.1f} times its rate"
        verdict(f"TriG {work}, {kind}", figures, "at least 5", ratio >= 5)


def sparql(options: argparse.Namespace) -> None:
    rng = random.Random(0)

    def look_up(memory: kgmem.MemorySystem, size: int) -> float:
        def ask(thing: rdflib.URIRef) -> None:
            assert len(memory.rdf.query(LOOK_UP, initBindings={"thing": thing})) == 2

        return seconds_each(ask, [NAME[f"object%20{rng.randrange(size // 4)}"] for _ in range(200)])

    for kind in options.stores.split(","):
        with (
            scratch_memory(kind, options.folder, timeline=False) as large,
            scratch_memory(kind, options.folder, timeline=False) as small,
        ):
            fill(large, options.large)
            fill(small, SMALL)
            ours, theirs = in_turns(partial(look_up, large, options.large), partial(look_up, small, SMALL))
            at_most(f"SPARQL look-up, {kind}, at {options.large:,}", ours, f"at {SMALL:,}", theirs, 2)


def start(options: argparse.Namespace) -> None:
    """Both have their bytecode, as after an install. The bare one is spared this environment's .pth hooks."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(options.folder)}
    venv.create(options.folder / "bare", symlinks=True)

    def run(*command: str | Path) -> float:
        launch = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL, env=environment)
        return seconds_each(launch, [command])

    ours = partial(run, Path(sys.executable).with_name("kgmem"), "--help")
    bare = partial(run, options.folder / "bare" / "bin" / "python", "-c", "pass")
    seconds, bare_seconds = in_turns(ours, bare, rounds=21)
    at_most("kgmem --help", seconds, "python -c pass", bare_seconds, 15)


PARTS = {"files": files, "sparql": sparql, "start": start}


def main() -> None:
    parser = parser_for(__doc__, PARTS)
    parser.add_argument("--memories", type=int, default=100_000, help="for files")
    parser.add_argument("--large", type=int, default=1_000_000, help="for sparql")
    parser.add_argument("--stores", default="process,file", help="of process, file and neo4j")
    options = parser.parse_args()
    warnings.simplefilter("ignore", DeprecationWarning)  # rdflib's, about its own calls
    run_parts(PARTS, options)


if __name__ == "__main__":
    main()
