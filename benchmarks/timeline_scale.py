"""The embedded timelines as they grow to millions of episodes.

    python -m benchmarks.timeline_scale [WORKLOAD...] [--episodes N] [--file-episodes N] [--out FOLDER]

Each stream goes into a memory in process and a file at once. Times are the wall clock's, less what this
process spent waiting for a core where Linux tells that, so they count the disk and not other programs.
"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import kgmem
from benchmarks.arguments import parser_for
from benchmarks.timeline_workloads import WORKLOADS, cues_now, fresh_cue, stream

SMALL = 100_000
COMMITS = 4000
FRESH = 300
_WAITS = Path("/proc/thread-self/schedstat")


def clock():
    while _WAITS.exists():
        waited, now = _WAITS.read_text().split()[1], time.perf_counter()
        if waited == _WAITS.read_text().split()[1]:
            return now - int(waited) / 1e9
    return time.perf_counter()


def ms(call, *args, **options):
    start = clock()
    call(*args, **options)
    return (clock() - start) * 1000


def spread(times):
    times = sorted(times)
    return {"median": statistics.median(times), "p99": times[len(times) * 99 // 100], "max": times[-1]}


def fill(memories, changes, count):
    while count > 0:
        part = list(islice(changes, min(count, 2000)))
        count -= len(part)
        for memory in memories.values():
            with memory.batch():
                for added, removed in part:
                    memory.timeline.update(added, removed)


def open_and_match(path, name):
    """In a new process, so with nothing cached but by the system."""
    kgmem.open().timeline.match([("load", "the", "code")])
    with kgmem.open(path, readonly=True) as memory:
        cues = cues_now(name, memory.timeline)

    def once(cue):
        with kgmem.open(path, readonly=True) as memory:
            memory.timeline.match(cue)

    print(max(ms(once, cue) for cue in cues.values()))


def searches(name, memories, path):
    cues, figures = cues_now(name, memories["process"].timeline), {}
    for store, memory in memories.items():
        runs = {label: [ms(memory.timeline.match, cue) for _ in range(5)] for label, cue in cues.items()}
        figures[store] = {
            "first": max(times[0] for times in runs.values()),
            "slowest": max(map(statistics.median, runs.values())),
        }
    if "file" not in memories:
        return figures
    script = f"from benchmarks.timeline_scale import open_and_match; open_and_match({str(path)!r}, {name!r})"
    return figures | {"open and match": float(subprocess.check_output([sys.executable, "-c", script]))}


def fresh(memories):
    rng, times = random.Random(0), {store: [] for store in memories}
    for _ in range(FRESH):
        cue, options = fresh_cue(memories["process"].timeline, rng)
        for store, memory in memories.items():
            times[store].append(ms(memory.timeline.match, cue, **options))
        if max(times[store][-1] for store in memories) > 50:
            print("  slow:", [round(times[store][-1]) for store in memories], cue, options, flush=True)
    return {store: spread(times[store]) for store in memories}


def against_small(name, large, changes, folder):
    """Commit single updates, and rebuild episodes, at this size and at SMALL in turn."""
    with kgmem.open() as process, kgmem.open(folder / f"beside-{len(large)}.kgmem") as file:
        small = {store: {"process": process, "file": file}[store] for store in large}
        small_changes = stream(name, SMALL + COMMITS)
        fill(small, small_changes, SMALL)
        sizes, rng = {"small": (small, small_changes), "large": (large, changes)}, random.Random(0)
        times = {
            (what, store, size): [] for what in ("update", "rebuild") for store in large for size in sizes
        }
        busiest = 0.0
        for _ in range(COMMITS // 200):
            for size, (memories, source) in sizes.items():
                part = list(islice(source, 200))
                for store, memory in memories.items():
                    timeline = memory.timeline
                    if store == "file":
                        for change in part:
                            start = time.process_time()
                            times["update", store, size].append(ms(timeline.update, *change))
                            busiest = max(busiest, (time.process_time() - start) * 1000)
                    else:  # one is too short to time so
                        total = ms(list, (timeline.update(*change) for change in part))
                        times["update", store, size].append(total / len(part))
                    for call in (timeline.episode, timeline.next, timeline.previous) * 2:
                        times["rebuild", store, size].append(ms(call, rng.randint(2, len(timeline) - 1)))
    means = {" ".join(key): statistics.mean(values) for key, values in times.items()}
    commits = [max(values) for key, values in times.items() if key[:2] == ("update", "file")]
    return means | ({"slowest commit": max(commits), "slowest commit, CPU": busiest} if commits else {})


def measure(name, episodes, file_episodes, folder):
    path, changes, figures = folder / "large.kgmem", stream(name, episodes), {}
    with kgmem.open() as process, kgmem.open(path) as file:
        memories = {"process": process, "file": file}
        for size in sorted(
            {min(size, episodes) for size in (SMALL, 300_000, 1_000_000, file_episodes, episodes)}
        ):
            last = size in (episodes, file_episodes)
            fill(memories, changes, size - len(process.timeline) - last * COMMITS)
            found = {"growth": against_small(name, memories, changes, folder)} if last else {}
            found |= searches(name, memories, path)
            figures[size] = found | ({"fresh": fresh(memories)} if last else {})
            report(f"{name}, {size:,} episodes", figures[size])
            if size == file_episodes:
                del memories["file"]
    return figures


def report(title, figures):
    rounded = json.loads(json.dumps(figures), parse_float=lambda text: float(f"{float(text):.3g}"))
    print(f"{title}, ms: {json.dumps(rounded)}", flush=True)


def main():
    parser = parser_for(__doc__, WORKLOADS)
    parser.add_argument("--episodes", type=int, default=3_500_000)
    parser.add_argument("--file-episodes", type=int, help="stop filling the file here")
    parser.add_argument("--out", type=Path, help="keep the figures here, for benchmarks.timeline_plot")
    arguments = parser.parse_args()
    for name in arguments.parts:
        with tempfile.TemporaryDirectory() as folder:
            figures = measure(
                name, arguments.episodes, arguments.file_episodes or arguments.episodes, Path(folder)
            )
        if arguments.out:
            arguments.out.mkdir(parents=True, exist_ok=True)
            (arguments.out / f"scale-{name}.json").write_text(json.dumps(figures))


if __name__ == "__main__":
    main()
