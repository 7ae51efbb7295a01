"""Every Cypher statement, one to a file. Users' text reaches them only as parameters."""

from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parent


@cache
def statement(name: str) -> str:
    """The text of a statement such as "memory/add", without the comment lines that explain it."""
    lines = (_FOLDER / f"{name}.cypher").read_text(encoding="utf-8").splitlines()
    return "\n".join(line for line in lines if not line.lstrip().startswith("//"))


def names(folder: str) -> list[str]:
    return sorted(f"{folder}/{path.stem}" for path in (_FOLDER / folder).glob("*.cypher"))
