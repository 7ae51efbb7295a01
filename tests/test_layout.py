"""The directions of import, read from the source."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import, which this test could not follow"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def within(name, packages):
    return any(name == package or name.startswith(package + ".") for package in packages)


def offences(folders, banned, *, allowed=(), exempt=()):
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    assert paths
    return [
        f"{path.relative_to(ROOT)} imports {name}"
        for path in paths
        if not any(path.is_relative_to(ROOT / folder) for folder in exempt)
        for name in imports(path)
        if within(name, banned) and not within(name, allowed)
    ]


SOURCE = ["kgmem", "agents", "environments", "cypher"]
STORE_KINDS = ["kgmem.stores.process", "kgmem.stores.file", "kgmem.stores.neo4j", "sqlite3", "neo4j"]


@pytest.mark.parametrize(
    "rule",
    [
        pytest.param(
            {
                "folders": ["environments"],
                "banned": ["kgmem"],
                "allowed": ["kgmem.environments", "kgmem.errors"],
            },
            id="environments know no memory",
        ),
        pytest.param(
            {
                "folders": ["kgmem", "environments"],
                "banned": ["torch", "torch_geometric", "safetensors", "ray"],
            },
            id="the core knows no torch",
        ),
        pytest.param(
            {"folders": SOURCE, "banned": STORE_KINDS, "exempt": ["kgmem/stores"]},
            id="only stores know a store's kind",
        ),
        pytest.param(
            {"folders": ["kgmem"], "banned": ["kgmem.agents", "kgmem.environments"], "exempt": ["kgmem/cli"]},
            id="the library knows no agent",
        ),
        pytest.param(
            {
                "folders": SOURCE,
                "banned": ["kgmem.cli", "typer"],
                "exempt": ["kgmem/cli", "kgmem/__main__.py"],
            },
            id="nothing is built on the command line",
        ),
        pytest.param(
            {"folders": ["agents"], "banned": ["kgmem.stores", "kgmem.session", "kgmem.filing"]},
            id="agents stay above the rules",
        ),
    ],
)
def test_imports_run_one_way(rule):
    assert offences(**rule) == []
