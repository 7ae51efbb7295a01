"""The command line that the benchmarks share: named parts, of which none means all."""

import argparse
import tempfile
from collections.abc import Callable, Collection, Mapping
from pathlib import Path


def parser_for(description: str | None, parts: Collection[str]) -> argparse.ArgumentParser:
    def part(name: str) -> str:
        if name not in parts:
            raise argparse.ArgumentTypeError(f"there is no {name}; choose from {', '.join(parts)}")
        return name

    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", type=part, default=list(parts), metavar="|".join(parts))
    return parser


def run_parts(parts: Mapping[str, Callable[[argparse.Namespace], None]], options: argparse.Namespace) -> None:
    """Each part finds an empty folder of its own in `options.folder`."""
    for name in options.parts:
        with tempfile.TemporaryDirectory() as folder:
            options.folder = Path(folder)
            parts[name](options)
