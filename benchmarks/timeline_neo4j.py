"""Cues on Neo4j beside the same cues in process, which must give the same answers.

    python -m benchmarks.timeline_neo4j [words] [eaters] [tank] [blocks] [--episodes N] [--cues N] [--keep]

Neo4j is the one at KGMEM_TEST_NEO4J_URI, else a launched one. Each cue is asked once, in wall time.
Other cues go first, untimed, so that the server has planned its statements and compiled its own code.
"""

import random
import statistics
import time

import kgmem
from benchmarks.arguments import parser_for
from benchmarks.measuring import duration, verdict
from benchmarks.stores import neo4j_server
from benchmarks.timeline_workloads import WORKLOADS, fresh_cue, workload

WARM_UP_CUES = 30


def timed(memory, cue, options):
    start = time.perf_counter()
    match = memory.timeline.match(cue, **options)
    return time.perf_counter() - start, match and (match.time, match.graph_match, match.score)


def compare(remote, local, cue, options):
    """The seconds that a cue takes on Neo4j and in process."""
    (ours, answer), (theirs, expected) = timed(remote, cue, options), timed(local, cue, options)
    if answer != expected:
        raise SystemExit(f"Neo4j answers {answer} and the process {expected} to {cue} with {options}")
    return ours, theirs


def spread(seconds):
    figures = (
        statistics.median(seconds),
        statistics.quantiles(seconds, n=100, method="inclusive")[-1],
        max(seconds),
    )
    return "median {}, 99th percentile {}, maximum {}".format(*map(duration, figures))


def measure(name, remote, options):
    changes, named = workload(name, options.episodes)
    local = kgmem.open()
    for added, removed in changes:
        local.timeline.update(added, removed)
    if len(remote.timeline) != options.episodes:
        remote.clear()
        start = time.perf_counter()
        kgmem.copy(local, remote)
        print(f"{name}: {options.episodes:,} episodes copied in {duration(time.perf_counter() - start)}")

    rng = random.Random(options.seed)
    fresh = [fresh_cue(local.timeline, rng) for _ in range(WARM_UP_CUES + options.cues)]
    for cue in fresh[:WARM_UP_CUES]:
        compare(remote, local, *cue)
    pairs = [compare(remote, local, cue, {}) for cue in named.values()]
    for label, (ours, theirs) in zip(named, pairs, strict=True):
        print(f"{name}, {label}: {duration(ours)}, in process {duration(theirs)}")
    pairs += [compare(remote, local, *cue) for cue in fresh[WARM_UP_CUES:]]
    ours, theirs = zip(*pairs, strict=True)
    print(f"{name}, all {len(pairs)} cues in process: {spread(theirs)}")
    holds = statistics.median(ours) < 0.05 and max(ours) < 1
    verdict(f"{name}, all {len(pairs)} cues on Neo4j", spread(ours), "median 50 ms, maximum 1 s", holds)


def main():
    parser = parser_for(__doc__, WORKLOADS)
    parser.add_argument("--episodes", type=int, default=100_000)
    parser.add_argument("--cues", type=int, default=300, help="fresh ones for each workload")
    parser.add_argument("--seed", type=int, default=0, help="of the fresh cues")
    parser.add_argument("--keep", action="store_true", help="leave the episodes there for the next run")
    options = parser.parse_args()
    uri, auth = neo4j_server()
    for name in options.parts:
        with kgmem.open(uri, auth=auth, agent=f"benchmark-timeline-{name}") as remote:
            try:
                measure(name, remote, options)
            finally:
                if not options.keep:
                    remote.clear()


if __name__ == "__main__":
    main()
