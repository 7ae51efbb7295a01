"""Neo4j Browser as the Java engine serves it: the official files, and a page that sets them up for kgmem."""

from __future__ import annotations

import json
import re
import shutil
import zipfile
from pathlib import Path

from kgmem import cypher

WELCOME_PAGE = "kgmem.html"
FOLDER = Path(cypher.__file__).parent / "browser"


def saved_queries() -> dict[str, str]:
    """With their comments, since Browser takes the first as the title."""
    return {path.stem: path.read_text(encoding="utf-8") for path in sorted(FOLDER.glob("*.cypher"))}


def _style_rules() -> dict[str, dict[str, str]]:
    sheet = (FOLDER / "style.grass").read_text(encoding="utf-8")
    return {
        selector: dict(re.findall(r'([\w-]+): "?(.*?)"?;', body))
        for selector, body in re.findall(r"^(\S+) \{(.*?)^\}", sheet, re.MULTILINE | re.DOTALL)
    }


def install(jar: Path, web: Path) -> None:
    """Put Browser where Neo4j looks for it."""
    shipped = json.dumps({"style": _style_rules(), "queries": saved_queries()}).replace("<", "\\u003c")
    page = (FOLDER / "welcome.html").read_text(encoding="utf-8").replace("SHIPPED", shipped)
    web.mkdir(exist_ok=True)
    with zipfile.ZipFile(shutil.copyfile(jar, web / "neo4j-browser.zip"), "a") as archive:
        archive.writestr(f"browser/{WELCOME_PAGE}", page)
