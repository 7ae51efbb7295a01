"""Stores that earlier releases wrote open whole, and go on working. The samples are never rewritten.

For a new format, add samples beside the old: `python -m tests.test_golden_stores VERSION NEO4J_URI`.
"""

import gzip
import json
import os
import pickle
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import neo4j
import pytest

import kgmem
from kgmem import Blank, Literal, Var
from kgmem.checking import check

GOLDEN = Path(__file__).parent / "golden"
VERSIONS = [1]
AGENTS = {"golden steps": 1100, "golden wall": 5}  # enough steps that a file has sealed some of them
SETTINGS = {"decay": 0.9, "strength_floor": 0.25, "episodic_capacity": 12, "semantic_capacity": 9}
TERMS = ["茶 🍵", 1, 1.0, True, "\x1fi1", Blank("b"), Literal("tea", language="en")]


def when(agent, step):
    return step if agent == "golden steps" else datetime(2024, 3, 1, tzinfo=UTC) + timedelta(hours=step)


def live(memory, steps):
    with memory.batch():
        for step in steps:
            echo = Blank(f"echo {step // 2}")
            facts = [("robot", "holds", TERMS[step % 7]), ("robot", "hears", echo), (echo, "from", step % 3)]
            facts.append(("robot", "clock", step))
            memory.observe(
                facts, when(memory.agent, step), qualifiers={"by": "camera", "odd": bool(step % 2)}
            )


def make(store, agent):
    memory = kgmem.open(store, agent=agent, exclude=["clock"], **SETTINGS)
    memory.remember(("dock", "in", "hall"), kind="semantic", strength=3, pinned=True)
    live(memory, range(AGENTS[agent]))
    return memory


def contents(memory):
    cue = [("robot", "holds", 1.0), ("robot", "hears", Blank("x")), (Blank("x"), "from", 2)]
    episodes = [
        memory.timeline.episode(when(memory.agent, step)) for step in (0, 3, AGENTS[memory.agent] - 1)
    ]
    return {
        "state": (memory.now, memory.settings, len(memory.timeline)),
        "views": [list(view) for view in (memory.short_term, memory.episodic, memory.semantic)],
        "recall": [memory.recall_all("robot", "holds"), memory.recall_all(tail=1), memory.entities()],
        "episodes": [sorted(repr([t for t in triple if not isinstance(t, Blank)]) for triple in each.triples)
                     for each in episodes],
        "matches": (memory.timeline.intervals(cue), memory.timeline.match([(Var("x"), "from", 0)]).time),
    }  # fmt: skip


def assert_whole(memory):
    fresh, steps = make(None, memory.agent), AGENTS[memory.agent]
    assert (contents(memory), check(memory)) == (contents(fresh), [])
    for each in (memory, fresh):
        live(each, range(steps, steps + 4))
    assert (contents(memory), check(memory)) == (contents(fresh), [])


def sample(name):
    return gzip.decompress((GOLDEN / name).read_bytes())


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("version", VERSIONS)
def test_a_file(version, agent, tmp_path):
    (tmp_path / "old.kgmem").write_bytes(sample(f"store-{version}.kgmem.gz"))
    with kgmem.open(tmp_path / "old.kgmem", agent=agent) as memory:
        assert_whole(memory)


@pytest.mark.parametrize("version", VERSIONS)
def test_a_pickle(version):
    for memory in pickle.loads(sample(f"memories-{version}.pickle.gz")):
        assert_whole(memory)


OURS = "MATCH (n) WHERE coalesce(n.agent, n.name) IN $agents AND labels(n)[0] STARTS WITH 'Kgmem'"


def to_json(value):
    return (
        {"bytes": value.hex()} if isinstance(value, (bytes, bytearray)) else {"time": str(value.to_native())}
    )


def from_json(value):
    if value.keys() == {"time"}:
        return datetime.fromisoformat(value["time"])
    return bytes.fromhex(value["bytes"]) if value.keys() == {"bytes"} else value


def put_back(driver, nodes, links):
    create = "UNWIND $nodes AS node CREATE (n:$(node[0])) SET n = node[1] RETURN elementId(n)"
    ids = [record[0] for record in driver.execute_query(create, nodes=nodes).records]
    driver.execute_query(
        "UNWIND $links AS link MATCH (a) WHERE elementId(a) = link[0] MATCH (b) WHERE elementId(b) = link[1] "
        "CREATE (a)-[r:$(link[2])]->(b) SET r = link[3]",
        links=[[ids[start], ids[end], *rest] for start, end, *rest in links],
    )


@pytest.mark.parametrize("version", VERSIONS)
def test_a_graph_on_neo4j(version, stores, neo4j_server):
    stores.open("neo4j")  # which makes the indexes
    with neo4j.GraphDatabase.driver(neo4j_server.uri, auth=neo4j_server.auth) as driver:
        driver.execute_query(f"{OURS} DETACH DELETE n", agents=list(AGENTS))
        put_back(driver, **json.loads(sample(f"graph-{version}.json.gz"), object_hook=from_json))
        for agent in AGENTS:
            assert_whole(stores.open("neo4j", agent=agent))
        driver.execute_query("MATCH (a:KgmemAgent {name: 'golden wall'}) SET a.format = 1000")
        with pytest.raises(kgmem.StoreError, match="Upgrade"):
            stores.open("neo4j", agent="golden wall")
        driver.execute_query(f"{OURS} DETACH DELETE n", agents=list(AGENTS))


def write_samples(version, uri, auth):
    def write(name, data):
        with open(GOLDEN / name, "xb") as file:
            file.write(gzip.compress(data, mtime=0))

    with tempfile.TemporaryDirectory() as folder, neo4j.GraphDatabase.driver(uri, auth=auth) as driver:
        driver.execute_query(f"{OURS} DETACH DELETE n", agents=list(AGENTS))
        for agent in AGENTS:
            make(Path(folder, "store"), agent).close()
            with kgmem.open(uri, agent=agent) as target:
                kgmem.copy(make(None, agent), target)
        write(f"store-{version}.kgmem.gz", Path(folder, "store").read_bytes())
        write(f"memories-{version}.pickle.gz", pickle.dumps([make(None, agent) for agent in AGENTS]))
        nodes = [n for (n,) in driver.execute_query(f"{OURS} RETURN n", agents=list(AGENTS)).records]
        links = [
            r
            for (r,) in driver.execute_query(
                f"{OURS} MATCH (n)-[r]->() RETURN r", agents=list(AGENTS)
            ).records
        ]
        place = {node.element_id: number for number, node in enumerate(nodes)}
        graph = {
            "nodes": [[list(node.labels), dict(node)] for node in nodes],
            "links": [
                [*(place[end.element_id] for end in link.nodes), link.type, dict(link)] for link in links
            ],
        }
        write(f"graph-{version}.json.gz", json.dumps(graph, default=to_json).encode())


if __name__ == "__main__":
    write_samples(sys.argv[1], sys.argv[2], (os.environ["NEO4J_USERNAME"], os.environ["NEO4J_PASSWORD"]))
