"""The experiments behind `kgmem reproduce NAME`.

Each public module here is one experiment, named after its file with dashes for underscores. The first
line of its docstring describes it, and its `run(options: Options) -> list[Table]` performs it.
"""

from __future__ import annotations

import ast
import importlib
import json
import pkgutil
from dataclasses import asdict
from pathlib import Path

from kgmem.agents.experiments._folder import claimed
from kgmem.agents.experiments._options import Options
from kgmem.agents.experiments._report import Cell, Stat, Table, figure, print_tables
from kgmem.agents.experiments._sweep import sweep
from kgmem.errors import InputError

__all__ = ["Cell", "Options", "Stat", "Table", "catalogue", "figure", "print_tables", "reproduce", "sweep"]


def catalogue() -> dict[str, str]:
    """Each experiment's name and description, found without importing it."""
    found = {}
    for module in pkgutil.iter_modules(__path__):
        if not module.name.startswith("_"):
            source = Path(__file__).with_name(f"{module.name}.py").read_text(encoding="utf-8")
            description = ast.get_docstring(ast.parse(source)) or ""
            found[module.name.replace("_", "-")] = description.partition("\n")[0]
    return found


def reproduce(name: str, options: Options) -> list[Table]:
    """Run an experiment, and leave its tables in `results.json` beside its figures."""
    known = catalogue()
    if name not in known:
        raise InputError(f"There is no experiment {name!r}. Choose from: {', '.join(known)}.")
    module = importlib.import_module(f"{__name__}.{name.replace('-', '_')}")
    with claimed(name, options):
        tables: list[Table] = module.run(options)
    results = json.dumps([asdict(table) for table in tables], indent=1)
    (options.out / "results.json").write_text(results, encoding="utf-8")
    return tables
