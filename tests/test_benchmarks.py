"""The benchmarks that need no peer installed still run. Their times are not looked at."""

import subprocess
import sys
from pathlib import Path


def test_the_memorys_benchmarks_reach_their_verdicts(tmp_path):
    events = tmp_path / "events.tsv"
    events.write_text("head\trelation\ttail\ttime\n" + "".join(f"a{n}\tr\tb\t{n}\n" for n in range(100)))
    command = f"-m benchmarks.memory size scale tenfold --stores process --large 20000 --events {events}"
    done = subprocess.run(
        [sys.executable, *command.split()], cwd=Path(__file__).parents[1], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("; target ") >= 8
