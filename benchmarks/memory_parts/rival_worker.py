"""Runs in the rival's own environment: times one job for each line of JSON on standard input."""

import json
import sys
import time
from unittest.mock import MagicMock

# The package imports these for helpers that LongMemory never calls. Leaving them out saves 3 GB.
sys.modules.update({name: MagicMock() for name in ("torch", "numpy", "yaml")})

from humemai_research.memory import LongMemory  # noqa: E402

for line in sys.stdin:
    job = json.loads(line)
    memory = LongMemory(10**6)
    memory.entries.extend(job["held"])  # adding them one by one would take minutes
    start = time.perf_counter()
    for item in job["items"]:
        if job["work"] == "recall":
            found = memory.query([*item, "?", "?"])
            assert found.retrieve_memory_by_qualifier("timestamp", "list", "max", "max")
        else:
            memory.add(item)
    print((time.perf_counter() - start) / len(job["items"]), flush=True)
