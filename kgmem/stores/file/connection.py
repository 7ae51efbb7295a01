"""A connection to SQLite that keeps its claim on the file, whatever else the process does with it.

SQLite's locks are POSIX's, of which a process loses all on closing any descriptor of the file, as
`shutil.copy` does. The next process to close the store would then think itself the last, and delete a log
that is still being written. Linux has locks that belong to one descriptor, so those claim the same bytes.
"""

from __future__ import annotations

import os
import sqlite3
import struct
import sys
import threading
from contextlib import suppress
from pathlib import Path

if sys.platform == "linux":
    import fcntl

_IN_USE = {"": (0x4000_0002, 510), "-shm": (128, 1)}
"""By ending, the start and length of the bytes that SQLite locks while a file in WAL mode is open."""


def _set_lock(descriptor: int, *, held: bool, start: int = 0, length: int = 0) -> None:
    if sys.platform == "linux":
        lock = struct.pack("hhqqi0q", fcntl.F_RDLCK if held else fcntl.F_UNLCK, os.SEEK_SET, start, length, 0)
        with suppress(OSError):  # a file system without such locks leaves SQLite's own
            fcntl.fcntl(descriptor, fcntl.F_OFD_SETLK, lock)


class _Claim:
    """Shared by a process's connections to a file, since closing its descriptors would undo their locks."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.process = os.getpid()
        self.connections = 0
        self.descriptors: dict[int, int] = {}
        """By inode, since the file may be replaced."""
        self.turn = threading.RLock()


_claims: dict[tuple[int, Path], _Claim] = {}


class Connection(sqlite3.Connection):
    _claim: _Claim | None = None

    def __init__(self, file: Path, mode: str, timeout: float) -> None:
        while self._claim is None:
            claim = _claims.setdefault((os.getpid(), file), _Claim(file))
            with claim.turn:
                claim.connections += 1
                if _claims.get((claim.process, file)) is claim:  # else its last connection has just closed
                    self._claim = claim
        super().__init__(
            f"{file.as_uri()}?{mode}",
            uri=True,
            timeout=timeout,
            isolation_level=None,
            check_same_thread=False,  # the session lets one thread in at a time
            cached_statements=512,
        )

    def claim(self) -> None:
        """Call this once the connection has read the file in WAL mode."""
        if sys.platform != "linux" or (claim := self._claim) is None:
            return
        with claim.turn, suppress(OSError):
            for ending, (start, length) in _IN_USE.items():
                name = f"{claim.file}{ending}"
                if (inode := os.stat(name).st_ino) not in claim.descriptors:
                    claim.descriptors[inode] = os.open(name, os.O_RDONLY)
                    _set_lock(claim.descriptors[inode], held=True, start=start, length=length)

    def close(self) -> None:
        claim, self._claim = self._claim, None
        if claim is None or claim.process != os.getpid():  # a forked child must not unlock for its parent
            return super().close()
        with claim.turn:
            claim.connections -= 1
            descriptors = [] if claim.connections else list(claim.descriptors.values())
            try:
                for descriptor in descriptors:  # first, so that SQLite can tidy the log away
                    _set_lock(descriptor, held=False)
                super().close()
            finally:
                for descriptor in descriptors:
                    os.close(descriptor)
                if not claim.connections:
                    del _claims[claim.process, claim.file]

    def __del__(self) -> None:
        with suppress(sqlite3.Error):  # it never opened
            self.close()
