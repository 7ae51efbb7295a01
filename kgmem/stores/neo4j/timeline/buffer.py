"""Episodes that are not on the server yet, gathered so that one statement can store them all."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from kgmem.stores.neo4j.timeline import layout
from kgmem.stores.neo4j.timeline.layout import Header
from kgmem.terms import MARK, CodedTriple, Literal, decode_term
from kgmem.timeline.blanks import is_blank

if TYPE_CHECKING:
    from kgmem.stores.neo4j.link import Link


@dataclass
class Draft:
    """What is to be added to one chapter."""

    chapter: int
    stored: bool
    """Whether the server has a part of the chapter already."""
    first: int
    """The ordinal of the first of `ticks`."""
    ticks: list[int] = field(default_factory=list)
    bounds: dict[CodedTriple, list[int]] = field(default_factory=dict)

    def toggle(self, edges: Iterable[CodedTriple], ordinal: int) -> None:
        """Have edges start or stop holding. Twice at one ordinal is no change."""
        known = self.bounds
        for edge in edges:
            bounds = known.get(edge)
            if bounds is None:
                known[edge] = [ordinal]
            elif bounds[-1] != ordinal:
                bounds.append(ordinal)
            elif len(bounds) > 1:
                bounds.pop()
            else:
                del known[edge]


def send(link: Link, header: Header, drafts: list[Draft], properties: dict[str, Any]) -> None:
    """Store the drafts and the header, with some more properties. What is trimmed already is left out."""
    drafts = [draft for draft in drafts if draft.chapter >= header.chapters[0]]
    places: dict[str, int] = {}
    shelves = [shelf for draft in drafts for shelf in _shelves(link, draft, header.first, places)]
    terms = [_term(link, code, header.terms + 1 + place) for code, place in places.items()]
    header.terms += len(terms)  # a term that is there already keeps its id, which leaves a gap
    episodes = [
        {"chapter": draft.chapter, "first": first, "ticks": draft.ticks[first - draft.first :]}
        for draft in drafts
        for first in [max(draft.first, header.first)]
    ]
    properties |= {"first": header.first, "end": header.end, "last_tick": header.last_tick}
    job = {
        "header": properties | {"terms": header.terms},
        "episodes": episodes,
        "terms": terms,
        "shelves": shelves,
        "edges": len(drafts[-1].bounds) if drafts and not drafts[-1].stored else None,
    }
    (row,) = link.write("timeline/write", job=job, open=layout.OPEN)
    header.edges = row["edges"]
    for draft, following in pairwise(drafts):
        link.write(
            "timeline/seal",
            prefix=layout.prefix(link, draft.chapter),
            chapter=draft.chapter,
            end=following.chapter,
            busy=layout.BUSY_BOUNDS,
            ones=layout.ONES,
        )


def _shelves(link: Link, draft: Draft, first: int, places: dict[str, int]) -> list[dict[str, Any]]:
    """A draft's edges by relation, with their ends numbered in `places`."""
    by_relation: dict[str, list[Any]] = {}
    for (head, relation, tail), bounds in draft.bounds.items():
        if draft.stored or len(bounds) % 2 or bounds[-1] > first:
            edge = [places.setdefault(head, len(places)), places.setdefault(tail, len(places)), bounds]
            by_relation.setdefault(relation, []).append(edge)
    start = layout.prefix(link, draft.chapter)
    shared = {"chapter": draft.chapter, "stored": draft.stored}
    return [
        {"key": start + link.key(relation), "relation": relation, "edges": edges, **shared}
        for relation, edges in by_relation.items()
    ]


def _term(link: Link, code: str, number: int) -> list[Any]:
    """A node's key, id and name, and its code where the name is not the whole truth."""
    if code[0] != MARK:
        return [link.key(code), number, code]
    if is_blank(code):
        return [link.key(code), -number, f"_:{code[2:]}", code]
    term = decode_term(code)
    return [link.key(code), number, term.text if isinstance(term, Literal) else str(term), code]
