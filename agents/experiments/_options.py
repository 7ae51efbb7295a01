"""What the command line tells an experiment."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class Options:
    out: Path
    """The folder for results and figures."""
    seeds: int | None = None
    """How many seeds to run; None leaves it to the experiment."""
    quick: bool = False
    """Run at a size that takes seconds: it shows that the experiment works, not its result."""
    data: Path | None = None
    """A file or folder of public data that the package does not ship."""
    jobs: int = 1
    """How many local processes a sweep may use."""
    ray: str | None = None
    """The address of a Ray cluster that runs the sweeps instead."""

    def seed_range(self, usual: int) -> range:
        """The seeds asked for, else one in a quick run, else the experiment's usual number."""
        return range(self.seeds or (1 if self.quick else usual))
