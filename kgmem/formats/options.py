"""What a person can say about a file that does not explain itself."""

from __future__ import annotations

from dataclasses import dataclass, field

from kgmem.errors import InputError

RDF_FORMATS = ("ttl", "trig", "nt", "nq")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The flags of `kgmem import`. None leaves the matter to the file."""

    format: str | None = None
    encoding: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    """For "head", "relation", "tail" or "time": its column's name, or its number from 1."""
    no_header: bool = False
    day_first: bool | None = None
    decimal_comma: bool | None = None
    times: str | None = None
    """What a number in the time column is: "steps", "unix" or "excel"."""

    def check_applies(self, format: str) -> None:
        if format in RDF_FORMATS and self != ReadOptions(format=self.format, encoding=self.encoding):
            raise InputError(
                "The flags for columns, numbers and times apply to tables, not to RDF. Leave them out."
            )
