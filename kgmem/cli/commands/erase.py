"""`kgmem erase`: every trace of a name."""

from __future__ import annotations

import json
from typing import Annotated

import typer

from kgmem.cli.access import open_existing, size_text
from kgmem.cli.options import DEFAULT_STORE, Agent, Json, Store


def command(
    name: Annotated[str, typer.Argument(help="A head or tail, exactly as it is spelt.")],
    store: Store = DEFAULT_STORE,
    agent: Agent = "default",
    as_json: Json = False,
) -> None:
    """Remove a name from an agent's memories, timeline and qualifiers, for good."""
    with open_existing(store, agent, readonly=False) as memory:
        count = memory.erase(name)
    if as_json:
        print(json.dumps({"erased": count}))
    else:
        print(f"Erased {size_text(count, 0)}. No episode or qualifier holds the name now.")
