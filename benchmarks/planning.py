"""The planning experiment beside real Soar: `python -m benchmarks.planning` (needs `pip install soar-sml`).

Both get the same episodes and cues, at the same 50 points. A cue is not asked again once it has taken 50 ms.
Soar runs in a child process that ends if one query takes over half a second of CPU time, and it is tried with
each of the graph-match orderings given until one stays within the bound.
"""

import argparse
import contextlib
import multiprocessing
import signal
import statistics

from benchmarks.soar_peer import SoarPeer
from kgmem.agents.experiments._walks import INSTANCES, walk
from kgmem.agents.experiments.planning import (
    BOUNDS,
    CHECKS,
    count_within,
    slowest_matches,
)

HANG_SECONDS = 0.5


def _ask_soar(steps, names, ordering, repeats, pipe):
    """Reports each cue before it is asked and its time after, so that the parent knows which one hung."""
    with SoarPeer(ordering) as peer:
        for time, change in enumerate(steps.flagged, 1):
            peer.update(*change)
            if time % (len(steps.flagged) // CHECKS):
                continue
            # A timer makes the process's CPU clock coarse, so the flag goes first and without one.
            for name in sorted(names, key="flagged".__ne__):
                pipe.send((name, None))
                seconds = []
                for _ in range(repeats if name == "flagged" else 1):
                    signal.setitimer(signal.ITIMER_PROF, 0 if name == "flagged" else HANG_SECONDS)
                    seconds.append(peer.match(steps.cues[name])[1])
                    signal.setitimer(signal.ITIMER_PROF, 0)
                pipe.send((name, ms := 1000 * statistics.median(seconds)))
                if name != "flagged" and ms >= BOUNDS[name]:
                    names.remove(name)
            if not names:
                return


def soar_times(steps, names, ordering, repeats):
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)
    child = context.Process(target=_ask_soar, args=(steps, list(names), ordering, repeats, writer))
    child.start()
    writer.close()
    slowest, asked = dict.fromkeys(names, 0.0), None
    with contextlib.suppress(EOFError):
        while True:
            asked, ms = reader.recv()
            slowest[asked] = max(slowest[asked], ms or 0.0)
    child.join()
    if child.exitcode == -signal.SIGPROF:
        slowest[asked] = 1000 * HANG_SECONDS
        unsettled = [
            name for name in names if name != asked and (name == "flagged" or slowest[name] < BOUNDS[name])
        ]
        return slowest | (soar_times(steps, unsettled, ordering, repeats) if unsettled else {})
    if child.exitcode:
        raise RuntimeError(f"Soar ended with status {child.exitcode}")
    return slowest


def best_soar_times(steps, orderings, repeats):
    best = soar_times(steps, list(BOUNDS), orderings[0], repeats)
    for ordering in orderings[1:]:
        if names := [name for name in ("repeated", "nameless") if best[name] >= BOUNDS[name]]:
            best |= {name: min(ms, best[name]) for name, ms in soar_times(steps, names, ordering, 1).items()}
    return best


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=50_000)
    parser.add_argument("--domains", nargs="+", help="all twelve by default")
    parser.add_argument("--orderings", nargs="+", default=["mcv", "dfs"], choices=["mcv", "dfs", "undefined"])
    parser.add_argument("--repeats", type=int, default=5, help="Soar's calls in the median for a flag")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    ours, soars = [], []
    print("Slowest match in ms, kgmem / Soar")
    for domain, size in INSTANCES:
        if options.domains is None or domain in options.domains:
            steps = walk(domain, size, options.episodes, options.seed)
            ours.append(slowest_matches(steps))
            soars.append(best_soar_times(steps, options.orderings, options.repeats))
            pairs = "  ".join(f"{name} {ours[-1][name]:.3g} / {soars[-1][name]:.3g}" for name in BOUNDS)
            first = ours[-1]["flagged, first call"]
            print(
                f"{domain} {size}, {len(steps.cues['repeated'])} triples: {pairs} (first call {first:.3g})",
                flush=True,
            )
    for name, bound in BOUNDS.items():
        counts = f"kgmem {count_within(ours, name)}, Soar {count_within(soars, name)}"
        print(f"{name}, under {bound} ms: {counts}, of {len(ours)}")


if __name__ == "__main__":
    main()
