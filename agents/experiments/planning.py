"""Planning: find a repeated state, one of the same shape, and one flagged when stored, in 44 instances.

The agent acts at random. The cue is the whole state at a random time of the walk, so until then there may
be only similar states to find. The cue is timed at 50 points along the walk.
"""

from __future__ import annotations

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import kgmem
from kgmem.agents.experiments import Options, Table, figure, sweep
from kgmem.agents.experiments._measures import CPU_TIMES, cpu_ms
from kgmem.agents.experiments._walks import INSTANCES, Walk, walk

BOUNDS = {"repeated": 50.0, "nameless": 50.0, "flagged": 0.08}
"""The time, in ms, that each cue must stay under."""
PAPER = {"repeated": 12, "nameless": 0, "flagged": 44}
CHECKS = 50
FLAG_REPEATS = 100
"""As in the paper, for a call so short that one reading would be mostly noise."""
GIVE_UP_SECONDS = 2.0


@contextmanager
def _input_frozen() -> Iterator[None]:
    """Keeps the garbage collector, which stays on, from scanning the prepared walk during a match."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


def slowest_matches(steps: Walk) -> dict[str, float]:
    """Each cue's slowest time in ms. Once a cue has passed its bound, it is not asked again."""
    slowest = dict.fromkeys((*BOUNDS, "flagged, first call"), 0.0)
    with _input_frozen(), kgmem.open() as memory:
        timeline = memory.timeline
        for time, (added, removed) in enumerate(steps.flagged, 1):
            timeline.update(added, removed)
            if time % (len(steps.flagged) // CHECKS):
                continue
            repeats = [cpu_ms(timeline.match, steps.cues["flagged"]) for _ in range(FLAG_REPEATS)]
            slowest["flagged"] = max(slowest["flagged"], sum(repeats) / FLAG_REPEATS)
            slowest["flagged, first call"] = max(slowest["flagged, first call"], repeats[0])
            for name in ("repeated", "nameless"):
                if slowest[name] < BOUNDS[name]:
                    slowest[name] = max(slowest[name], _match_ms(memory, steps.cues[name]))
    return slowest


def _match_ms(memory: kgmem.MemorySystem, cue: Any) -> float:
    """A search that is cut off counts as having taken its whole time limit."""
    try:
        return cpu_ms(memory.timeline.match, cue, time_limit=GIVE_UP_SECONDS)
    except kgmem.InputError:
        return 1000 * GIVE_UP_SECONDS


def instance(domain: str, size: int, episodes: int, seed: int) -> dict[str, float]:
    steps = walk(domain, size, episodes, seed)
    return {"triples": len(steps.cues["repeated"]), **slowest_matches(steps)}


def count_within(results: Sequence[dict[str, float]], name: str) -> int:
    return sum(result[name] < BOUNDS[name] for result in results)


def run(options: Options) -> list[Table]:
    episodes, instances = (200, INSTANCES[::11]) if options.quick else (50_000, INSTANCES)
    seeds = options.seed_range(1)
    runs = [sweep(instance, [(*each, episodes, seed) for each in instances], options) for seed in seeds]
    results = [{key: max(run[key] for run in same) for key in same[0]} for same in zip(*runs, strict=True)]
    with figure(options.out / "planning.png") as drawing:
        axes = drawing.subplots()
        for name in BOUNDS:
            axes.scatter([result["triples"] for result in results], [r[name] for r in results], label=name)
        axes.axhline(50, color="grey", linestyle="--")
        axes.set(xlabel="Triples in a state", ylabel="Slowest match, ms", yscale="log")
        axes.legend()
    return [
        Table(
            f"Slowest match over {episodes:,} episodes, ms",
            ["Domain", "Size", *(key.capitalize() for key in results[0])],
            [[*each, *result.values()] for each, result in zip(instances, results, strict=True)],
            f"{CPU_TIMES} A flag's time is the mean of {FLAG_REPEATS} calls. A cue stops once past 50 ms.",
        ),
        Table(
            f"Instances within the bound, of {len(instances)} (the paper has 44)",
            ["Cue", "Bound, ms", "Paper", "kgmem"],
            [[name, bound, PAPER[name], count_within(results, name)] for name, bound in BOUNDS.items()],
        ),
    ]
