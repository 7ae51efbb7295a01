"""Forecast world events from what a memory finds usual, on ICEWS14.

    python examples/forecast.py history.tsv test.tsv [STORE]

Both files have the columns head, relation, tail and time. For each test day it asks who will do each thing
and to whom, ranks the candidates by strength with a 50-day half-life, and then observes that day.
The data is ICEWS's events of 2014, as in the repository Lee-zix/CEN, with names and dates in place of ids.
"""

import csv
import sys
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import kgmem

DECAY = 0.5 ** (1 / 50)

Event = tuple[str, str, str]


def read_days(path: Path) -> dict[date, list[Event]]:
    days = defaultdict(list)
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            days[date.fromisoformat(row["time"])].append((row["head"], row["relation"], row["tail"]))
    return dict(sorted(days.items()))


def rank(answer: str, others: set[str], scores: dict[object, float | None], entities: int) -> float:
    """The answer's place among all entities, less the day's other true answers. Ties take their middle."""
    rivals = [score or 0 for name, score in scores.items() if name not in others]
    own = scores.get(answer) or 0
    ties = sum(abs(score - own) < 1e-9 for score in rivals) if own else entities - len(others) - len(rivals)
    return 1 + sum(score > own + 1e-9 for score in rivals) + ties / 2


def forecast_day(memory: kgmem.MemorySystem, events: list[Event], entities: int) -> Iterator[float]:
    tails, heads = defaultdict(set), defaultdict(set)
    for head, relation, tail in events:
        tails[head, relation].add(tail)
        heads[relation, tail].add(head)
    for (head, relation), answers in tails.items():
        usual = memory.recall_all(head, relation, by="strength")
        yield from (
            rank(answer, answers, {m.tail: m.strength for m in usual}, entities) for answer in answers
        )
    for (relation, tail), answers in heads.items():
        usual = memory.recall_all(None, relation, tail, by="strength")
        yield from (
            rank(answer, answers, {m.head: m.strength for m in usual}, entities) for answer in answers
        )


def forecast(memory: kgmem.MemorySystem, test: Path) -> tuple[float, float]:
    """The mean reciprocal rank and Hits@10, in percent, of a memory that holds the history."""
    days = read_days(test)
    named = {name for events in days.values() for head, _, tail in events for name in (head, tail)}
    entities = len(named.union(memory.entities()))
    ranks: list[float] = []
    for day, events in days.items():
        ranks += forecast_day(memory, events, entities)
        memory.observe(events, time=day)
    return 100 * sum(1 / r for r in ranks) / len(ranks), 100 * sum(r <= 10 for r in ranks) / len(ranks)


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    with kgmem.open(sys.argv[3] if len(sys.argv) == 4 else None, agent="icews14", decay=DECAY) as memory:
        if memory.now is not None:
            sys.exit("The agent icews14 in that store has seen the future already. Use a new store.")
        print(memory.load(sys.argv[1]))
        print("MRR {:.1f}, Hits@10 {:.1f}".format(*forecast(memory, Path(sys.argv[2]))))
