"""Agents and transactions on Neo4j, which is only read-committed and has no savepoints.

A writer holds the agent's `KgmemWriter` node throughout, and its `KgmemAgent` node only to commit. A reader
takes no lock as long as the revision stays at one that it has seen whole. Otherwise it reads holding the
`KgmemAgent` node, which waits out a commit in progress, but not a writer's open batch.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any

from kgmem.errors import ConflictError, KgmemError, OutcomeUnknown, StoreError
from kgmem.stores import Access
from kgmem.stores.ledger import Ledger
from kgmem.stores.neo4j.graph import MemoryGraph
from kgmem.stores.neo4j.link import CommitInDoubt, Link
from kgmem.stores.neo4j.schema import FORMAT, ensure_schema
from kgmem.stores.neo4j.server import Forbidden, Server, Unreachable
from kgmem.stores.neo4j.timeline import Neo4jTimeline
from kgmem.stores.protocol import ANY, Pattern, Record, Sieve, Store, T

_COMMITS_KEPT = 100  # tokens of the latest commits, by which a writer in doubt finds its own
_DOUBT_SECONDS = 15


def agents_on_server(uri: str, access: Access) -> list[str]:
    with closing(Server(uri, access)) as server:
        return [name for (name,) in server.run_alone("agent/list")]


class Neo4jStore(Store):
    durable = True
    remote = True

    def __init__(self, uri: str, agent: str, access: Access) -> None:
        server = Server(uri, access)
        try:
            ensure_schema(server, readonly=access.readonly)
        except BaseException:
            server.close()
            raise
        self.place = f"on {uri}"
        self._link = link = Link(server, agent)
        self._graph = MemoryGraph(link, lambda: self.state.settings.clock == "wall")
        self.short_term, self.episodic, self.semantic = self._graph.shelves
        self.timeline = self._timeline = Neo4jTimeline(link, agent)
        self._revision: int | None = None
        self._may_lock = True

    def _ledger(self) -> Ledger:
        return Ledger(self.state, self.serial, tuple(shelf.size for shelf in self._graph.shelves))

    def _take(self, ledger: Ledger) -> None:
        self.state, self.serial, sizes = ledger
        for shelf, size in zip(self._graph.shelves, sizes, strict=True):
            shelf.size = size

    def _catch_up(self, rows: Sequence[Any]) -> None:
        revision, version, text = rows[0][:3] if rows else (None, None, "")
        if (revision or 0) == self._revision:
            return
        if revision and version != FORMAT:
            raise StoreError(f"This agent {self.place} is in format {version}, not {FORMAT}. Upgrade kgmem.")
        try:
            self._committed = Ledger.from_json(text) if revision else Ledger()
        except ValueError as error:
            raise StoreError(
                f"This agent's ledger {self.place} is damaged. Restore it from a backup."
            ) from error
        self._take(self._committed)
        self._timeline.catch_up()
        self.registered, self._revision = bool(revision), revision or 0

    def _forget_caches(self) -> None:
        self._revision = None
        self._graph.forget_fetched()
        self._timeline.drop_caches()

    def _lock(self, statement: str) -> list[Any]:
        """Begin a transaction with a lock, on a fresh connection if the old one has died while idle."""
        link = self._link
        try:
            link.begin()
            return link.lock(statement)
        except Unreachable:
            link.reconnect()
            link.begin()
            return link.lock(statement)

    def recall(
        self, episodic: Pattern | None, semantic: Pattern | None, sieve: Sieve | None, limit: int | None
    ) -> tuple[Sequence[Record], Sequence[Record]]:
        if (episodic or semantic or ANY) == ANY:
            return super().recall(episodic, semantic, sieve, limit)
        return self._graph.recall(episodic, semantic, sieve, limit)

    def nodes(self) -> Iterable[str]:
        return self._graph.nodes()

    def _is_current(self, statements_before: int) -> bool:
        statements, revision = self._graph.last_seen
        if not statements_before < statements == self._link.statements:  # else a recall has just asked
            rows = self._link.read("agent/ledger")
            revision = rows[0][0] if rows else 0
        return revision == self._revision

    def read(self, work: Callable[..., T], args: tuple[Any, ...], once: bool = False) -> T:
        try:
            if self._revision is not None and not once:
                before = self._link.statements
                try:
                    result = work(*args)
                    if self._is_current(before):
                        return result
                except Unreachable:
                    self._link.reconnect()
                except Exception:
                    if self._is_current(self._link.statements):  # else a commit halfway may be the cause
                        raise
                self._forget_caches()
            return self._read_held(work, args, once)
        except BaseException as error:
            if not isinstance(error, Exception) or isinstance(error, Unreachable):
                self.rollback(interrupted=True)
            raise
        finally:
            self._graph.forget_fetched()

    def _read_held(self, work: Callable[..., T], args: tuple[Any, ...], once: bool) -> T:
        link = self._link
        if self._may_lock:
            try:
                try:
                    rows = self._lock("agent/hold_still")
                except Forbidden:
                    self._may_lock = False
                else:
                    self._catch_up(rows)
                    # An agent that is not there yet has no node to hold, and is checked like the rest.
                    if rows:
                        return work(*args)
            finally:
                link.rollback()
        deadline = time.monotonic() + link.server.timeout
        while True:
            self._catch_up(link.read("agent/ledger"))
            result = work(*args)
            if self._is_current(link.statements):
                return result
            self._forget_caches()
            if once or time.monotonic() > deadline:
                raise ConflictError(f"The agent {self.place} kept changing during this read. Try again.")

    def begin(self, savepoints: bool) -> None:
        self._catch_up(self._lock("agent/take_turn"))
        self._link.log = [] if savepoints else None

    def _flush(self) -> None:
        self._graph.settle()
        self._timeline.flush()

    def commit(self) -> None:
        link = self._link
        self._flush()
        self._graph.forget_fetched()
        ledger, settings = self._ledger(), self.state.settings
        if self.registered and not link.writes and ledger == self._committed:
            link.rollback()
            return
        revision = (self._revision or 0) + 1
        link.lock(
            "agent/commit",
            revision=revision,
            format=FORMAT,
            ledger=ledger.to_json(),
            kept=_COMMITS_KEPT,
            clock=settings.clock,
            now=self.state.now,
            origin=self.state.origin,
            decay=settings.decay,
            strength_floor=settings.strength_floor,
        )
        token = link.token
        try:
            link.commit()
        except CommitInDoubt as doubt:
            self._settle_doubt(token, revision, link.server.explain(doubt.__cause__ or doubt))
        self._committed, self.registered, self._revision = ledger, True, revision

    def _settle_doubt(self, token: int, revision: int, failure: KgmemError) -> None:
        """Return if the commit did happen. Taking the turn again waits until it has ended either way."""
        link = self._link
        deadline = time.monotonic() + min(link.server.timeout, _DOUBT_SECONDS)
        while True:
            link.reconnect()
            try:
                (row,) = self._lock("agent/take_turn")
                link.rollback()
            except KgmemError:
                if time.monotonic() >= deadline:
                    break
                time.sleep(0.25)
                continue
            if token in (row["commits"] or ()):
                return
            if (row["revision"] or 0) - revision >= _COMMITS_KEPT:
                break
            if isinstance(failure, Unreachable):
                raise StoreError(
                    f"The connection to {link.server.uri} broke in a commit, and the write did not happen. "
                    "The server answers again, so repeat it."
                ) from failure
            raise failure
        raise OutcomeUnknown(
            f"The connection to {link.server.uri} was lost in a commit, so the outcome is unknown: the write "
            "happened whole or not at all. When the server is back, recall it before repeating it."
        ) from failure

    def rollback(self, interrupted: bool) -> None:
        self._forget_caches()
        if interrupted:
            self._link.reconnect()
        else:
            self._link.rollback()

    def savepoint(self) -> tuple[Ledger, int]:
        self._flush()
        return self._ledger(), self._link.writes

    def release(self, savepoint: tuple[Ledger, int]) -> None:
        """The log stays, in case what is outside fails."""

    def rollback_to(self, savepoint: tuple[Ledger, int], interrupted: bool) -> None:
        """Drop the changes held back. If any were sent, start again and replay those before."""
        link, revision = self._link, self._revision
        ledger, writes = savepoint
        if interrupted or link.writes != writes:
            assert link.log is not None
            kept = link.log[:writes]
            self.rollback(interrupted)
            self.begin(savepoints=True)
            if self._revision != revision:
                raise ConflictError(
                    "Another writer took its turn while part of this batch was being undone, so nothing "
                    "of the batch is kept. Run it again."
                )
            for name, parameters in kept:
                link.write(name, **parameters)
        self._graph.forget_fetched()
        self._timeline.drop_caches()
        self._take(ledger)

    def scrub(self) -> None:
        """The server's own files and logs are beyond a client's reach."""

    def check(self) -> Iterator[str]:
        return iter(())

    def close(self) -> None:
        self._link.close()
