"""Terms as users write them, and their checks."""

from __future__ import annotations

import math
import reprlib
import sys
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from kgmem import limits
from kgmem.errors import InputError

XSD = "http://www.w3.org/2001/XMLSchema#"
_LANGUAGE_TYPES = tuple(
    f"http://www.w3.org/1999/02/22-rdf-syntax-ns#{name}" for name in ("langString", "dirLangString")
)

MARK = "\x1f"
"""Starts every code that is not a plain name. See `codes`."""
BLANK_PREFIX = MARK + "_"


def show(value: object) -> str:
    """A short form of any value, for an error message."""
    try:
        return _SHORT.repr(value)
    except ValueError:  # Python refuses to print integers of thousands of digits
        return f"a huge {type(value).__name__}"


_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 80


def check_text(text: object, what: str, *, may_be_empty: bool = False) -> str:
    """The text as a plain `str`, if every store can hold it."""
    if not isinstance(text, str):
        raise InputError(f"{what} must be a str, not {show(text)}.")
    if not text and not may_be_empty:
        raise InputError(f"{what} is empty. Give it at least one character.")
    if len(text) > limits.TEXT_LENGTH:
        raise InputError(
            f"{what} has {len(text):,} characters, and the limit is {limits.TEXT_LENGTH:,}. "
            "Keep long text elsewhere and remember a name for it."
        )
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            raise InputError(
                f"{what}, {show(text)}, is not valid Unicode: it holds a lone surrogate. "
                "Decode its source with the right encoding."
            ) from None
    return text if type(text) is str else str.__str__(text)


@dataclass(frozen=True, slots=True)
class Blank:
    """An anonymous node. In a cue it is a variable that stands only for an anonymous node."""

    label: str
    _code: str = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", check_text(self.label, "A blank's label"))
        object.__setattr__(self, "_code", BLANK_PREFIX + self.label)

    def __repr__(self) -> str:
        return f"Blank({self.label!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Blank, (self.label,)


@dataclass(frozen=True, slots=True)
class Var:
    """A variable in a cue, which stands for any term."""

    name: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", check_text(self.name, "A variable's name"))

    def __repr__(self) -> str:
        return f"Var({self.name!r})"


@dataclass(frozen=True, slots=True)
class Literal:
    """An RDF literal. As in RDF, a language is lower case, and no datatype means `xsd:string`."""

    text: str
    datatype: str | None = None
    language: str | None = None

    def __post_init__(self) -> None:
        text = check_text(self.text, "A literal's text", may_be_empty=True)
        datatype = None if self.datatype is None else check_text(self.datatype, "A literal's datatype")
        language = None if self.language is None else check_text(self.language, "A language").lower()
        if datatype in (_LANGUAGE_TYPES if language else (XSD + "string",)):
            datatype = None
        if datatype or language:
            _check_annotation(datatype, language)
        for name, value in (("text", text), ("datatype", datatype), ("language", language)):
            object.__setattr__(self, name, value)


def _check_annotation(datatype: str | None, language: str | None) -> None:
    """Refuse now what could never be exported."""
    import pyoxigraph

    if datatype and language:
        raise InputError("A literal has a datatype or a language, not both. Leave one out.")
    if datatype in _LANGUAGE_TYPES:
        raise InputError(f"The datatype {datatype} needs a language. Pass language= in its place.")
    try:
        if datatype:
            pyoxigraph.NamedNode(datatype)
        elif language:
            directed = language.endswith(("--ltr", "--rtl"))
            pyoxigraph.Literal("", language=language[:-5] if directed else language)
    except ValueError:
        wanted = f"an absolute IRI, such as {XSD}date" if datatype else "a language tag, such as 'en-gb'"
        raise InputError(f"A literal's {show(datatype or language)} must be {wanted}.") from None


Head: TypeAlias = str | Blank
Scalar: TypeAlias = str | int | float | bool
Term: TypeAlias = str | Blank | int | float | bool | Literal
Triple: TypeAlias = tuple[Head, str, Term]


def from_numpy(value: Any) -> Any:
    """Python's own value for a NumPy scalar; any other value as it is."""
    numpy = sys.modules.get("numpy")
    if numpy is None or isinstance(value, numpy.timedelta64):
        return value
    if isinstance(value, numpy.floating):
        return float(value)
    return value.item() if isinstance(value, (numpy.integer, numpy.bool_)) else value


def check_number(value: Any, what: str) -> int | float | bool | None:
    """The value as a plain number that every store can hold, or None if it is not a number."""
    if type(value) not in (int, float):
        value = from_numpy(value)
    if isinstance(value, bool):
        return value
    if isinstance(value, int):
        if not limits.INT_MIN <= value <= limits.INT_MAX:
            raise InputError(
                f"{what}, {show(value)}, does not fit in 64 bits. Use a smaller number, or text."
            )
        return int(value)
    if isinstance(value, float):
        if not math.isfinite(value):
            raise InputError(f"{what} is {value}, which cannot be compared or stored. Use a finite number.")
        return float(value) + 0.0  # -0.0 equals 0.0, so it is the same term
    return None


def number_to_literal(value: int | float | bool) -> tuple[str, str]:
    """The canonical text of a number in RDF, and its datatype."""
    if isinstance(value, bool):
        return "true" if value else "false", XSD + "boolean"
    return repr(value), XSD + ("integer" if isinstance(value, int) else "double")
