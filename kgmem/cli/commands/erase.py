"""`kgmem erase`: every trace of a name."""

from __future__ import annotations

import json
import math
from contextlib import suppress
from itertools import chain
from typing import Annotated

import typer

from kgmem import Literal, MemorySystem, transfer
from kgmem.cli.access import open_existing
from kgmem.cli.options import DEFAULT_STORE, Agent, Json, Store
from kgmem.cli.sizes import size_text
from kgmem.codes import decode_term
from kgmem.limits import INT_MAX, INT_MIN
from kgmem.snapshot import Snapshot
from kgmem.stores.protocol import KINDS
from kgmem.terms import Term


def command(
    name: Annotated[str, typer.Argument(help="A name, literal or number, exactly as it is spelt.")],
    store: Store = DEFAULT_STORE,
    agent: Agent = "default",
    as_json: Json = False,
) -> None:
    """Remove a name from an agent's memories, timeline and qualifiers, for good."""
    with open_existing(store, agent, readonly=False) as memory:
        terms = [name, *_values(name), *({Literal(name)} | _literals(memory, name))]
        with memory.batch():
            count = sum(map(memory.erase, terms))
    if as_json:
        print(json.dumps({"erased": count}))
    else:
        print(f"Erased {size_text(count, 0)}. No episode or qualifier holds it now.")


def _values(text: str) -> list[Term]:
    """A shell has no types, so the text stands for every term that is spelt so."""
    if text in ("true", "True", "false", "False"):
        return [text.lower() == "true"]
    with suppress(ValueError):
        if str(whole := int(text)) == text and INT_MIN <= whole <= INT_MAX:
            return [whole]
    with suppress(ValueError):
        if repr(real := float(text)) == text and math.isfinite(real):
            return [real]
    return []


def _literals(memory: MemorySystem, text: str) -> set[Literal]:
    """Those held with this text, of any language or datatype."""

    def scan(snapshot: Snapshot) -> set[Literal]:
        filed = (record.tail for kind in KINDS for record in snapshot.records(kind))
        lived = chain(snapshot.withheld, chain.from_iterable(change.added for change in snapshot.changes()))
        tails = map(decode_term, chain(filed, (tail for _, _, tail in lived)))
        return {tail for tail in tails if isinstance(tail, Literal) and tail.text == text}

    return transfer.dump(memory, scan)
