"""Recall and writes in process, beside the papers' own library."""

import json
import random
import subprocess
import time
import venv
from argparse import Namespace
from functools import partial
from pathlib import Path

import kgmem
from benchmarks.measuring import duration, in_turns, verdict
from benchmarks.memory_workloads import SMALL, Fact, fact, new_facts

RIVAL = "humemai-research==2.0.0.post2"
HEADS = 2_500

_rng = random.Random(0)

# The rival merges the memories of one triple, so here all 10,000 triples differ.
EPISODIC = [fact(number) for number in range(SMALL // 2)]
SEMANTIC = [(head, relation, f"usual {tail}") for head, relation, tail in EPISODIC]


def _install() -> Path:
    folder = Path("build/rival-memory")
    venv.create(folder, with_pip=not folder.exists(), symlinks=True)
    subprocess.run([folder / "bin/python", "-m", "pip", "install", "-q", "--no-deps", RIVAL], check=True)
    return folder / "bin/python"


def _items(work: str, count: int) -> list[Fact]:
    facts = new_facts(_rng, SMALL, count)
    return [(h, r, f"usual {t}") for h, r, t in facts] if work == "semantic" else facts


def _ours(work: str) -> float:
    memory = kgmem.open()
    for step, (sighted, usual) in enumerate(zip(EPISODIC, SEMANTIC, strict=True)):
        memory.remember(sighted, kind="episodic", time=step)
        memory.remember(usual, kind="semantic")
    items = _items(work, 2_000)
    start = time.perf_counter()
    if work == "recall":
        for head, relation, _ in items:
            assert memory.recall(head, relation).tail
    elif work == "episodic":
        for step, triple in enumerate(items, SMALL):
            memory.remember(triple, kind="episodic", time=step)
    else:
        for triple in items:
            memory.remember(triple, kind="semantic")
    return (time.perf_counter() - start) / len(items)


def _theirs(worker: subprocess.Popen, work: str) -> float:
    held = [[*triple, {"timestamp": [step]}] for step, triple in enumerate(EPISODIC)]
    held += [[*triple, {"strength": 1}] for triple in SEMANTIC]
    qualifier = {"timestamp": [SMALL]} if work == "episodic" else {"strength": 1}
    items = [triple[:2] if work == "recall" else [*triple, qualifier] for triple in _items(work, 100)]
    print(json.dumps({"work": work, "held": held, "items": items}), file=worker.stdin, flush=True)
    return float(worker.stdout.readline())


def run(options: Namespace) -> None:
    assert len({head for head, _, _ in EPISODIC + SEMANTIC}) == HEADS
    command = [_install(), "-I", Path(__file__).with_name("rival_worker.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as worker:
        for work, name, target in (
            ("recall", "Recall by head and relation", 100),
            ("episodic", "Episodic write", 200),
            ("semantic", "Semantic write", 200),
        ):
            ours, theirs = in_turns(partial(_ours, work), partial(_theirs, worker, work), rounds=25)
            figures = f"{duration(ours)}, LongMemory {duration(theirs)}, {theirs / ours:.0f} times its rate"
            verdict(f"{name}, in process", figures, f"{target} times", theirs / ours >= target)
