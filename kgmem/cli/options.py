"""The options that commands share."""

from typing import Annotated

import typer

DEFAULT_STORE = "memory.kgmem"

Store = Annotated[
    str, typer.Option("--store", envvar="KGMEM_STORE", help="A file, or a bolt:// or neo4j:// URI.")
]
Agent = Annotated[str, typer.Option("--agent", help="The agent whose memory it is.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
