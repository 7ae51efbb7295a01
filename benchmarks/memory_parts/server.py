"""Recall and import on Neo4j, beside the least that the driver and the server could do."""

import random
import time
from argparse import Namespace
from pathlib import Path

import neo4j

from benchmarks.measuring import at_most, duration, in_turns, seconds_each
from benchmarks.memory_workloads import SMALL, events_table, fact, fill
from benchmarks.stores import neo4j_server, scratch_memory
from kgmem import cypher


def _recall(options: Namespace, session: neo4j.Session) -> None:
    rng = random.Random(0)
    with scratch_memory("neo4j", options.folder, timeline=False) as memory:
        fill(memory, SMALL)
        for by in (None, "strength"):

            def ours(by: str | None = by) -> float:
                cues = [fact(rng.randrange(SMALL // 2))[:2] for _ in range(400)]
                return seconds_each(lambda cue: memory.recall(*cue, by=by), cues)

            def bare() -> float:
                return seconds_each(lambda _: session.run("RETURN 1").single(), range(400))

            mine, theirs = in_turns(ours, bare, rounds=15)
            at_most(f"Recall on Neo4j, by={by}", mine, "RETURN 1", theirs, 3)


def _observe(options: Namespace) -> None:
    for triples in (10, 100):
        with scratch_memory("neo4j", options.folder, episodic_capacity=200, semantic_capacity=200) as memory:
            steps = [[fact(n) for n in range(s * triples // 2, (s + 2) * triples // 2)] for s in range(200)]
            seconds_each(memory.observe, steps[:100])
            before = memory._store._link.statements
            seconds = seconds_each(memory.observe, steps[100:])
            statements = (memory._store._link.statements - before) / 100
            print(f"Observing {triples} triples on Neo4j: {duration(seconds)}, {statements} statements")


def _import(options: Namespace, session: neo4j.Session, table: Path) -> None:
    """The peer is handed the finished rows of kgmem's own UNWIND statements, and only sends them."""
    sent: list[tuple[str, dict]] = []

    def ours() -> float:
        with scratch_memory("neo4j", options.folder) as memory:
            link, write = memory._store._link, memory._store._link.write
            sent.clear()
            link.write = lambda name, **rows: (
                sent.append((name, rows | {"agent": link.agent})) or write(name, **rows)
            )
            start = time.perf_counter()
            memory.load(table)
            seconds = time.perf_counter() - start
            del link.write
        return seconds

    def bare() -> float:
        start = time.perf_counter()
        for name, parameters in sent:
            session.run(cypher.statement(name), parameters).consume()
        seconds = time.perf_counter() - start
        everything = (
            "MATCH (n {agent: $agent}) WHERE NOT n:KgmemLock CALL (n) { DETACH DELETE n } IN TRANSACTIONS"
        )
        session.run(everything, agent=sent[0][1]["agent"]).consume()
        return seconds

    mine, theirs = ours(), bare()  # once each, and the peer gets the warmer server
    at_most(f"Import of {table.name} on Neo4j, in {len(sent)} statements", mine, "bare UNWIND", theirs, 3)


def run(options: Namespace) -> None:
    uri, auth = neo4j_server()
    with neo4j.GraphDatabase.driver(uri, auth=auth) as driver, driver.session() as session:
        _recall(options, session)
        _observe(options)
        _import(options, session, events_table(options))
