"""Keeps an experiment from writing over anything but its own results."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kgmem.agents.experiments._options import Options
from kgmem.errors import InputError
from kgmem.formats.files import file_error

LABEL = "experiment.json"
FORMAT = 1


def _refuse_if_newer(label: Path) -> None:
    version = None
    with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):  # then it is not our label
        version = json.loads(label.read_bytes())["format"]
    if isinstance(version, int) and version > FORMAT:
        raise InputError(f"{label.parent} is in format {version}, from a later release. Upgrade kgmem.")


@contextmanager
def claimed(name: str, options: Options) -> Iterator[None]:
    folder, data = options.out, options.data and str(options.data.resolve())
    label = json.dumps({"format": FORMAT, "name": name, "quick": options.quick, "data": data}).encode()
    path, is_new = folder / LABEL, not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()) and not (path.is_file() and path.read_bytes() == label):
            _refuse_if_newer(path)
            raise InputError(
                f"{folder} holds other files, or a run with another name, --quick or --data. "
                "Choose another folder with --out, or delete this one."
            )
        path.write_bytes(label)
    except OSError as error:
        raise file_error("write to", folder, error) from None
    try:
        yield
    except BaseException:
        if list(folder.iterdir()) == [path]:  # it left nothing to go on from
            path.unlink()
            if is_new:
                folder.rmdir()
        raise
