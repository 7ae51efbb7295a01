"""Exports in format 1, which every later release must read whole. Never write these files again."""

from datetime import UTC, datetime
from pathlib import Path

import pytest

import kgmem
from kgmem import Blank, Literal
from tests.formats.memories import everything, long_term

GOLDEN = Path(__file__).parents[1] / "golden"


def day(number):
    return datetime(2024, 3, number, tzinfo=UTC)


def original():
    memory = kgmem.open(decay=0.5, strength_floor=0.125, semantic_capacity=20, exclude=["hides"])
    memory.remember(("=mug", "is", "urn:kgmem:name:cup"), kind="semantic", strength=3, pinned=True)
    memory.observe([("Zoë Lee", "http://example.org/has", 7), ("tea", "hot", True)], day(1))
    memory.observe([], day(2))
    memory.observe(
        [
            ("tea", "hides", Blank("a b")),
            (Blank("a b"), "weighs", 0.1),
            ("tea", "called", Literal("شاي", language="ar--rtl")),
            ("tea", "costs", Literal("1.50", "http://www.w3.org/2001/XMLSchema#decimal")),
        ],
        day(3),
        qualifiers={"seen by": "camera\n2", "count": 2},
    )
    return memory


@pytest.mark.parametrize("name", ["export.trig", "export-star.ttl"])
def test_an_rdf_export_opens_whole(open_memory, name):
    memory = open_memory()
    memory.load(GOLDEN / name)
    assert everything(memory) == everything(original())
    assert (memory.now, len(memory.timeline), memory.recall("=mug").strength) == (day(3), 3, 0.75)
    memory.timeline.update([("tea", "shows", Blank("a b"))], time=day(4))
    assert len(memory.timeline.episode(day(4)).triples) == 4  # the withheld weight has come into view


@pytest.mark.parametrize("name", ["export.csv", "export.jsonl"])
def test_exported_rows_open_whole(name):
    memory = kgmem.open()
    memory.load(GOLDEN / name)
    assert long_term(memory) == long_term(original())
    assert (len(memory.episodic), len(memory.semantic)) == (6, 7)
