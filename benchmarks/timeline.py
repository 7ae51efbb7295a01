"""The timeline in process beside real Soar (`pip install soar-sml`), on four workloads and their 14 cues.

    python -m benchmarks.timeline [WORKLOAD...] [--episodes N] [--out FOLDER]

Soar is timed by its own timers, which leave out its interface and the rebuilding of episodes, with its
fastest ordering. kgmem is timed around the public call, each `update` its own transaction. They take turns.
"""

import gc
import json
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import psutil

import kgmem
from benchmarks.arguments import parser_for
from benchmarks.soar_peer import SoarPeer
from benchmarks.timeline_scale import fill
from benchmarks.timeline_workloads import SOAR_ORDERING, WORKLOADS, stream, workload

REPEATS = 15
SECONDS_A_CUE = 2.0


def cpu_seconds(call, *args):
    start = time.process_time()
    result = call(*args)
    return result, time.process_time() - start


def time_cues(cues, soar, timeline):
    """Each cue's median ms, in Soar and in kgmem. They must pick the same episode."""
    figures = {}
    for label, cue in cues.items():
        theirs = [soar.match(cue)]
        while len(theirs) < REPEATS and sum(seconds for _, seconds in theirs) < SECONDS_A_CUE:
            theirs.append(soar.match(cue))
        ours = [cpu_seconds(timeline.match, cue) for _ in range(REPEATS)]
        assert (ours[0][0] and ours[0][0].time) == theirs[0][0], (label, ours[0], theirs[0])
        figures[label] = [1000 * statistics.median(seconds for _, seconds in runs) for runs in (theirs, ours)]
    return figures


def sizes(name, episodes):
    """Print the bytes an episode of resident memory, then of a file. Call it in a new process."""
    with kgmem.open() as memory, tempfile.TemporaryDirectory() as folder:
        changes, path = stream(name, episodes), Path(folder) / "sized.kgmem"
        memory.timeline.update(*next(changes))
        before = psutil.Process().memory_info().rss
        for added, removed in changes:
            memory.timeline.update(added, removed)
        grown = psutil.Process().memory_info().rss - before
        with kgmem.open(path) as file:
            fill({"file": file}, stream(name, episodes), episodes)
        print(grown / episodes, path.stat().st_size / episodes)


def measure(name, episodes):
    changes = stream(name, episodes)
    marks = sorted({mark for mark in (1000, 3000, 10_000, 30_000) if mark < episodes} | {episodes})
    figures, seconds = {"cues": {}}, [0.0, 0.0]
    with SoarPeer(SOAR_ORDERING[name]) as soar, kgmem.open() as memory:
        timeline, first = memory.timeline, next(changes)
        soar.update(*first)
        timeline.update(*first)
        empty = soar.bytes()

        def store(part):
            for added, removed in part:
                timeline.update(added, removed)

        for mark in marks:
            while part := list(islice(changes, min(1000, mark - len(timeline)))):
                seconds[0] += soar.store(part)
                gc.collect(1)  # or the garbage of driving Soar is collected on kgmem's time
                seconds[1] += cpu_seconds(store, part)[1]
            figures["cues"][mark] = time_cues(workload(name, mark)[1], soar, timeline)
        figures["bytes"] = [(soar.bytes() - empty) / episodes]
    script = f"from benchmarks.timeline import sizes; sizes({name!r}, {episodes})"
    figures["bytes"] += map(float, subprocess.check_output([sys.executable, "-c", script]).split())
    return figures | {"store": [1e6 * total / episodes for total in seconds]}


def main():
    parser = parser_for(__doc__, WORKLOADS)
    parser.add_argument("--episodes", type=int, default=100_000)
    parser.add_argument("--out", type=Path, help="keep the figures here, for benchmarks.timeline_plot")
    arguments = parser.parse_args()
    rates = []
    for name in arguments.parts:
        figures = measure(name, arguments.episodes)
        rows = {"store, µs": figures["store"]}
        rows |= {f"{label}, ms": pair for label, pair in figures["cues"][arguments.episodes].items()}
        rates += [soar / ours for soar, ours in figures["cues"][arguments.episodes].values()]
        rows |= {"bytes in memory": figures["bytes"][:2], "bytes in a file": figures["bytes"][::2]}
        print(f"{name:28}{'Soar':>10}{'kgmem':>10}{'ratio':>10}")
        for label, (soar, ours) in rows.items():
            print(f"  {label:26}{soar:10.4g}{ours:10.4g}{soar / ours:10.2f}", flush=True)
        if arguments.out:
            arguments.out.mkdir(parents=True, exist_ok=True)
            (arguments.out / f"soar-{name}.json").write_text(json.dumps(figures))
    mean = statistics.geometric_mean(rates)
    print(
        f"Matching, over {len(rates)} cues: {mean:.1f} times Soar's rate; the worst, {min(rates):.2f} times."
    )


if __name__ == "__main__":
    main()
