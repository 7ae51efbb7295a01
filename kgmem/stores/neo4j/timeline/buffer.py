"""Episodes that are not on the server yet, gathered so that one statement can store them all."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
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
    keys = _Keys(link)
    shelves: list[dict[str, Any]] = []
    edges = [edge for draft in drafts for edge in _edges(draft, header.first, keys, shelves)]
    terms = [[key, *_term(code, number)] for number, (code, key) in enumerate(keys.items(), header.terms + 1)]
    header.terms += len(terms)  # a term that is there already keeps its id, which leaves a gap
    episodes = [
        (ordinal, tick, draft.chapter)
        for draft in drafts
        for ordinal, tick in enumerate(draft.ticks, draft.first)
        if ordinal >= header.first
    ]
    counts = {name: getattr(header, name) for name in ("first", "end", "last_tick", "edges", "terms")}
    job = {
        "header": properties | counts,
        "episodes": episodes,
        "terms": terms,
        "shelves": shelves,
        "edges": edges,
    }
    (row,) = link.write(
        "timeline/write", job=job | {"last_chapter": header.chapters[-1], "open": layout.OPEN}
    )
    header.edges = row["edges"]
    for draft, following in pairwise(drafts):
        seal(link, draft.chapter, following.chapter)


def seal(link: Link, chapter: int, end: int) -> None:
    """Work out, once, what would cost each search of a finished chapter the most."""
    which = {"prefix": layout.prefix(link, chapter), "end": end}
    link.write("timeline/seal", **which, chapter=chapter, busy=layout.BUSY_BOUNDS, ones=layout.ONES)
    link.write("timeline/unite", **which, edges=layout.UNION_EDGES, bounds=layout.UNION_BOUNDS)


class _Keys(dict[str, str]):
    """The keys of the terms that have been asked for."""

    def __init__(self, link: Link) -> None:
        self.link = link

    def __missing__(self, code: str) -> str:
        key = self[code] = self.link.key(code)
        return key


def _edges(draft: Draft, first: int, keys: _Keys, shelves: list[dict[str, Any]]) -> Iterator[tuple[Any, ...]]:
    """A draft's edges as the statement takes them. Their shelves are appended to `shelves`."""
    places: dict[str, int] = {}
    for (head, relation, tail), bounds in draft.bounds.items():
        if draft.stored or len(bounds) % 2 or bounds[-1] > first:
            yield places.setdefault(relation, len(shelves) + len(places)), keys[head], keys[tail], bounds
    prefix = layout.prefix(keys.link, draft.chapter)
    for relation in places:
        key = prefix + keys.link.key(relation)
        stored_key = key if draft.stored else None
        shelves.append({"key": key, "stored_key": stored_key, "relation": relation, "chapter": draft.chapter})


def _term(code: str, number: int) -> list[Any]:
    """A node's id and name, and its code where the name is not the whole truth."""
    if code[0] != MARK:
        return [number, code]
    if is_blank(code):
        return [-number, f"_:{code[2:]}", code]
    term = decode_term(code)
    return [number, term.text if isinstance(term, Literal) else str(term), code]
