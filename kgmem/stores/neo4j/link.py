"""One agent's connection: its statements, its transaction, and its waits for locks."""

from __future__ import annotations

import binascii
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from hashlib import blake2b
from typing import Any

import neo4j

from kgmem import cypher
from kgmem.errors import ConflictError, KgmemError
from kgmem.stores.neo4j.server import DRIVER_ERRORS, Server, Unreachable


class CommitInDoubt(Exception):
    """A commit was sent, and no answer came."""


def _count_rows(value: object) -> int:
    if isinstance(value, dict):
        return sum(map(_count_rows, value.values()))
    return len(value) if isinstance(value, list) else 0


class Link:
    def __init__(self, server: Server, agent: str) -> None:
        self.server = server
        self.agent = agent
        self.token = 0
        """A random name for the open transaction."""
        self.statements = 0
        """How many have been run."""
        self.writes = 0
        """How many of the open transaction's have changed something."""
        self.log: list[tuple[str, dict[str, Any]]] | None = None
        """Those same writes, kept if they may have to be replayed."""
        self.after_write: Callable[[int], None] | None = None
        """Hears roughly how many rows each write of the open transaction has sent."""
        self.hide_records(False)
        self._opened: neo4j.Session | None = None
        self._generation = 0
        self._transaction: neo4j.Transaction | None = None

    @property
    def in_transaction(self) -> bool:
        return self._transaction is not None

    def hide_records(self, hidden: bool) -> None:
        """While hidden, statements about records are run for an agent that cannot exist, and find none."""
        self._owner = "" if hidden else self.agent
        self._salt = blake2b(self._owner.encode(), digest_size=16).digest()

    def key(self, *codes: str) -> str:
        """A short stand-in for some terms of this agent, since an index key ends near 8 kB."""
        # 0xFF occurs in no UTF-8, so different lists of terms give different bytes.
        data = codes[0].encode() if len(codes) == 1 else b"\xff".join(map(str.encode, codes))
        digest = blake2b(data, digest_size=16, salt=self._salt).digest()
        return binascii.b2a_base64(digest)[:22].decode()

    def stream(
        self, name: str, /, timeout_s: float | None = None, **parameters: Any
    ) -> Iterator[neo4j.Record]:
        """A statement's rows as they arrive. `timeout_s` holds only outside a transaction."""
        self.statements += 1
        text = cypher.statement(name)
        parameters["agent"] = self.agent if name.startswith("agent/") else self._owner
        try:
            if self._transaction is not None:
                yield from self._transaction.run(text, parameters)
            else:
                query = text if timeout_s is None else neo4j.Query(text, timeout=timeout_s)
                yield from self._session().run(query, parameters)
        except DRIVER_ERRORS as error:
            raise self.server.explain(error) from error

    def read(self, name: str, /, **parameters: Any) -> list[neo4j.Record]:
        return list(self.stream(name, **parameters))

    def write(self, name: str, /, **parameters: Any) -> list[neo4j.Record]:
        self.writes += 1
        if self.log is not None:
            self.log.append((name, parameters))
        rows = self.read(name, **parameters)
        if self.after_write is not None:
            self.after_write(_count_rows(parameters))
        return rows

    def lock(self, name: str, /, **parameters: Any) -> list[neo4j.Record]:
        """Run a statement that waits for a lock, for no longer than the timeout.

        Neo4j can limit only a whole transaction, and a batch may rightly run for longer than that.
        """
        done, gave_up = threading.Event(), threading.Event()
        token = self.token

        def watch() -> None:
            wait = self.server.timeout
            while not done.wait(wait):
                wait = 0.1
                gave_up.set()
                with suppress(KgmemError):
                    self.server.run_alone("agent/give_up", token=token)

        threading.Thread(target=watch, daemon=True, name="kgmem-lock-timeout").start()
        try:
            return self.read(name, token=token, **parameters)
        except KgmemError as error:
            code = getattr(error.__cause__, "code", None) or ""
            if gave_up.is_set() and ("Terminated" in code or "LockClientStopped" in code):
                raise ConflictError(
                    f"Another process has held this agent on {self.server.uri} for over "
                    f"{self.server.timeout:g} s, so nothing was done. Try again, or use a longer timeout."
                ) from error
            raise
        finally:
            done.set()

    def _session(self) -> neo4j.Session:
        """After the server has reconnected, the old session and its transaction are gone."""
        if self._opened is None or self._generation != self.server.generation:
            self._opened, self._generation = self.server.session(), self.server.generation
        return self._opened

    def begin(self) -> None:
        self.token, self.writes = secrets.randbits(63), 0
        with self.server.explained():
            self._transaction = self._session().begin_transaction(metadata={"kgmem": self.token})

    def begin_with_lock(self, name: str) -> list[neo4j.Record]:
        """`begin` and `lock`, on fresh connections if the old ones have died while idle."""
        try:
            self.begin()
            return self.lock(name)
        except Unreachable:
            self.server.reconnect()
            self.begin()
            return self.lock(name)

    def commit(self) -> None:
        transaction, self._transaction, self.log = self._transaction, None, None
        assert transaction is not None
        try:
            transaction.commit()
        except DRIVER_ERRORS as error:
            raise CommitInDoubt from error

    def rollback(self) -> None:
        transaction, self._transaction, self.log = self._transaction, None, None
        if transaction is not None and self._generation == self.server.generation:
            try:
                transaction.close()
            except DRIVER_ERRORS:
                self.server.reconnect()
