"""Real Soar's answers to 1,022 queries on 60 histories."""

import json

from kgmem import Blank
from tests.timeline.reference import figures, isomorphic


def triples(plain):
    def term(value):
        is_blank = isinstance(value, str) and value.startswith(("_:", "?"))
        return Blank(value.removeprefix("_:").removeprefix("?")) if is_blank else value

    return [(term(head), relation, term(tail)) for head, relation, tail in plain]


def test_every_answer_is_soars(shared, open_memory):
    timeline, asked = (memory := open_memory()).timeline, 0
    for line in (shared / "soar" / "cases.jsonl").read_text().splitlines():
        case = json.loads(line)
        with memory.batch():
            memory.clear()
            for episode in case["episodes"]:
                timeline.record(triples(episode))
        for query in case["queries"]:
            bounds = {name: query[name] for name in ("before", "after", "prohibit")}
            found = timeline.match(triples(query["cue"]), negative=triples(query["negative"]), **bounds)
            expect = query["expect"]
            fields = ("time", "cardinality", "score", "cue_size", "graph_match")
            assert figures(found) == (expect and tuple(expect[name] for name in fields)), (
                case["name"],
                query,
            )
            asked += 1
        for time in (1, len(case["episodes"])):
            assert isomorphic(triples(case["episodes"][time - 1]), timeline.episode(time).triples)
    assert asked == 1022
