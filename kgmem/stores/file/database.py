"""The SQLite connection: recognising a store, waiting for locks, and saying what went wrong."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any
from weakref import WeakSet

from kgmem.errors import ConflictError, KgmemError, StoreError
from kgmem.stores import Access

APPLICATION_ID = 0x6B676D6D  # "kgmm"
FORMAT = 1

# SQLite's own wait cannot be interrupted, and backs off so far that a busy writer starves the rest.
_BUSY_WAIT = 0.005
_FAIR_TURN = 0.1  # seconds of writing without a break, after which other writers get a chance
_BREAK = 0.004

_NO_LOCKS = "mode=ro&immutable=1"
_CACHE_KIB = 65_536
_BULK_CACHE_KIB = 262_144
_SORT_CACHE_KIB = 8_192
_IDENTITY = "SELECT * FROM pragma_application_id, pragma_user_version, (SELECT count(*) FROM sqlite_master)"


class Rows:
    """A statement's results. SQLite reads them lazily, so it may meet damage at any row."""

    __slots__ = ("_cursor", "_database")

    def __init__(self, database: Database, cursor: sqlite3.Cursor) -> None:
        self._database = database
        self._cursor = cursor

    def fetchone(self) -> Any:
        try:
            return self._cursor.fetchone()
        except sqlite3.Error as error:
            raise self._database.explain(error) from error

    def fetchall(self) -> list[Any]:
        try:
            return self._cursor.fetchall()
        except sqlite3.Error as error:
            raise self._database.explain(error) from error

    def __iter__(self) -> Iterator[Any]:
        try:
            yield from self._cursor  # which closes the cursor if the loop is left early
        except sqlite3.Error as error:
            raise self._database.explain(error) from error

    @property
    def rowcount(self) -> int:
        return self._cursor.rowcount


class Database:
    """Every call raises kgmem's errors in place of sqlite3's."""

    def __init__(self, path: Path, access: Access, schema: Sequence[str]) -> None:
        self.path = path
        self._access = access
        self._schema = schema
        self._turn_began = self._turn_ended = 0.0
        self._cache_kib = _CACHE_KIB
        self._open()

    def _open(self) -> None:
        self._check_path()
        try:
            self._refuse_foreign_file()
            mode = self._mode()
            self._unlocked_as = self._signature() if mode == _NO_LOCKS else None
            self.connection = self._connect(mode)
        except sqlite3.Error as error:
            raise self.explain(error) from error
        self._cursor = self.connection.cursor()
        self._cursors: WeakSet[sqlite3.Cursor] = WeakSet()
        try:
            self._prepare(self._schema)
        except BaseException:
            self.connection.close()
            raise

    def _signature(self) -> tuple[object, ...]:
        with suppress(OSError):
            status = self.path.stat()
            return status.st_ino, status.st_size, status.st_mtime_ns, os.path.exists(f"{self.path}-wal")
        return ()

    def changed_unseen(self) -> bool:
        """Whether a writer has come since this connection was made without locks, and so is blind to it."""
        return self._unlocked_as is not None and self._unlocked_as != self._signature()

    def reconnect(self) -> None:
        old = self.connection
        self._open()
        old.close()

    def _check_path(self) -> None:
        path = self.path
        try:
            if path.exists() and not path.is_file():
                raise StoreError(f"{path} is not a file. Name a file, such as {path / 'memory.kgmem'}.")
            if not path.exists() and self._access.readonly:
                raise StoreError(f"There is no store at {path}. Check the path, or write to it first.")
            if not path.parent.is_dir():
                raise StoreError(f"The folder of {path} does not exist. Create it, or check the path.")
        except OSError as error:
            raise StoreError(
                f"Cannot open {path}: {error.strerror}. Check the path and its rights."
            ) from error

    def _connect(self, mode: str) -> sqlite3.Connection:
        return sqlite3.connect(
            f"{self.path.as_uri()}?{mode}",
            uri=True,
            timeout=_BUSY_WAIT,
            isolation_level=None,
            check_same_thread=False,  # the session lets one thread in at a time
            cached_statements=512,
        )

    def _mode(self) -> str:
        if not self._access.readonly:
            return "mode=rwc"
        # Reading needs to make a lock file. Where it cannot, and no writer has left one, do without.
        if not os.access(self.path.parent, os.W_OK) and not os.path.exists(f"{self.path}-wal"):
            return _NO_LOCKS
        return "mode=rw"  # not "ro", which cannot tidy the log away on closing

    def _refuse_foreign_file(self) -> None:
        """Look without locks first, since merely opening another program's file may replay its log."""
        with suppress(sqlite3.Error), closing(self._connect(_NO_LOCKS)) as connection:
            if connection.execute("PRAGMA page_count").fetchone()[0]:
                self._check_identity(*connection.execute(_IDENTITY).fetchone()[:2])

    def _check_identity(self, application: int, version: int) -> None:
        if application != APPLICATION_ID:
            raise StoreError(f"{self.path} is another program's SQLite file. Choose another path.")
        if version > FORMAT:
            raise StoreError(
                f"{self.path} is in format {version}, and this kgmem reads up to {FORMAT}. Upgrade kgmem."
            )

    def _prepare(self, schema: Sequence[str]) -> None:
        if self.patiently(_IDENTITY) == (0, 0, 0):
            self._create(schema)
        self._check_identity(*self.patiently(_IDENTITY)[:2])
        # SQLite reads a file that ends inside its last page as if the rest were zeros.
        if self.path.stat().st_size % self.patiently("PRAGMA page_size")[0]:
            raise self.damaged("it ends in the middle of a page")
        if self._access.readonly:
            self.execute("PRAGMA query_only = ON")
        else:
            self.patiently("PRAGMA journal_mode = WAL")
        for setting in (
            "synchronous = NORMAL",
            "secure_delete = ON",
            f"cache_size = -{_CACHE_KIB}",
            "journal_size_limit = 8388608",
            "cell_size_check = ON",
        ):
            self.patiently(f"PRAGMA {setting}")

    def _create(self, schema: Sequence[str]) -> None:
        """This comes before the switch to WAL, so that the file itself says whose it is from the start."""
        if self._access.readonly:
            raise StoreError(f"{self.path} is empty, not a store. Restore it from a backup, or write to it.")
        self.patiently("BEGIN EXCLUSIVE")
        if self.one(_IDENTITY) == (0, 0, 0):
            if self.path.stat().st_size:
                raise self.damaged("it has a few bytes, and no tables")
            for statement in (
                f"PRAGMA application_id = {APPLICATION_ID}",
                f"PRAGMA user_version = {FORMAT}",
                *schema,
            ):
                self.execute(statement)
        self.execute("COMMIT")

    def execute(self, sql: str, parameters: Any = ()) -> Rows:
        """The rows must be read before the transaction ends."""
        cursor = self.connection.cursor()
        self._cursors.add(cursor)
        try:
            return Rows(self, cursor.execute(sql, parameters))
        except sqlite3.Error as error:
            raise self.explain(error) from error

    def executemany(self, sql: str, rows: Iterable[Any]) -> None:
        try:
            self.connection.executemany(sql, rows)
        except sqlite3.Error as error:
            raise self.explain(error) from error

    def one(self, sql: str, parameters: Any = ()) -> Any:
        """The quick way to run a statement that gives one row at most. Returns the row, or None."""
        try:
            return self._cursor.execute(sql, parameters).fetchone()
        except sqlite3.Error as error:
            raise self.explain(error) from error

    def patiently(self, sql: str, parameters: Any = ()) -> Any:
        """`one`, for a statement that may have to wait for a lock."""
        deadline = None
        while True:
            try:
                return self.one(sql, parameters)
            except ConflictError:
                deadline = deadline or time.monotonic() + self._access.timeout
                if time.monotonic() >= deadline:
                    raise
                time.sleep(0.001)

    def take_turn(self) -> None:
        """Begin a write. SQLite has no queue, so a writer that never pauses would shut the others out."""
        now = time.monotonic()
        if now - self._turn_ended >= _BREAK:
            self._turn_began = now
        elif now - self._turn_began > _FAIR_TURN:
            time.sleep(_BREAK)
            self._turn_began = now
        self.patiently("BEGIN IMMEDIATE")

    def commit(self) -> None:
        self.one("COMMIT")
        self._turn_ended = time.monotonic()
        self._restore_cache()

    def widen_cache(self) -> None:
        """Until this transaction ends. A large write among many rows touches their indexes all over."""
        self._set_cache(_BULK_CACHE_KIB)

    def sort(self, statements: Iterable[str]) -> None:
        """Run statements that sort, which is quickest in pieces that fit the processor's cache."""
        before = self._cache_kib
        self._set_cache(_SORT_CACHE_KIB)
        for statement in statements:
            self.one(statement)
        self._set_cache(before)

    def _set_cache(self, kib: int) -> None:
        self._cache_kib = kib
        self.one(f"PRAGMA cache_size = -{kib}")

    def _restore_cache(self) -> None:
        if self._cache_kib != _CACHE_KIB:
            with suppress(KgmemError):  # the transaction's outcome stands
                self._set_cache(_CACHE_KIB)

    def end(self) -> None:
        """Leave any transaction, keeping nothing of it."""
        if self._cursors:  # one that a traceback keeps alive would go on holding its snapshot of the file
            for cursor in list(self._cursors):
                cursor.close()
            self._cursors.clear()
        if self.connection.in_transaction:
            self.one("ROLLBACK")
            self._restore_cache()

    def wipe_free_space(self) -> None:
        """Rewrite the file and empty its log, since both keep stale copies of rows that have moved."""
        self.end()
        self.patiently("VACUUM")
        deadline = time.monotonic() + self._access.timeout
        while self.patiently("PRAGMA wal_checkpoint(TRUNCATE)")[0]:
            if time.monotonic() >= deadline:
                raise ConflictError("Another process is still reading the old pages.")
            time.sleep(0.005)

    def damaged(self, detail: str) -> StoreError:
        return StoreError(f"{self.path} is damaged: {detail}. It is left as it is; restore it from a backup.")

    def explain(self, error: sqlite3.Error) -> KgmemError:
        path = self.path
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_BUSY:
                return ConflictError(
                    f"Another writer has held {path} for over {self._access.timeout:g} s, so nothing was "
                    "done. Try again, or open it with a longer timeout."
                )
            case sqlite3.SQLITE_NOTADB:
                return StoreError(
                    f"{path} is not a kgmem store. Choose another path; to read facts from it, use load() "
                    "or `kgmem import`."
                )
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                return StoreError(
                    f"The disk of {path} is full or failing ({error}), so nothing was changed. "
                    "Free some space and try again."
                )
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
                return StoreError(
                    f"Cannot write {path} ({error}). Allow writing to it and to its folder, "
                    "or open it with readonly=True."
                )
        return self.damaged(str(error))
