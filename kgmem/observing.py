"""Observing: short-term memory, then the episode, then each fact as the policy says."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from kgmem import filing
from kgmem.clock import Time, forward_tick, from_tick
from kgmem.codes import CodedTriple
from kgmem.errors import InputError
from kgmem.memory import Memory
from kgmem.settings import POLICIES
from kgmem.stores.protocol import Record, Scope
from kgmem.terms import show
from kgmem.timeline.recording import record_episode

if TYPE_CHECKING:
    from kgmem.system import MemorySystem

Fact = tuple[CodedTriple, str]
"""A triple and its extra qualifiers."""


def observe(memory: MemorySystem, facts: Sequence[Fact], time: object) -> Time:
    """A savepoint makes a store send what it has held back, so one is set only where it may be needed."""
    if isinstance(memory._policy, str) and memory._generalize is None:
        return memory._session.write(_observe_without_user_code, memory, facts, time)
    scope: Scope = "nested" if callable(memory._policy) else "plain"
    return memory._session.atomic(_observe, memory, facts, time, scope=scope)


def _observe_without_user_code(memory: MemorySystem, facts: Sequence[Fact], time: object) -> Time:
    session = memory._session
    if session.has_savepoints and filing.is_pinned_full(session.store):  # the one cause of a late refusal
        return session.atomic(_observe, memory, facts, time)
    return _observe(memory, facts, time)


def _observe(memory: MemorySystem, facts: Sequence[Fact], time: object) -> Time:
    store = memory._session.store
    tick = forward_tick(store.state, time)
    start_episode(memory, facts, tick, time)
    filing.fill_short_term(store, facts, tick)
    sightings = [(triple, qualifiers, tick) for triple, qualifiers in facts]
    expect_facts(memory, sightings)
    for sighting in sightings:
        file_sighting(memory, *sighting)
    return from_tick(tick, store.state.settings.clock)


def start_episode(memory: MemorySystem, facts: Sequence[Fact], tick: int, time: object) -> None:
    memory._session.advance(tick, time)
    store = memory._session.store
    if store.state.settings.timeline:
        record_episode(store, list(dict.fromkeys(triple for triple, _ in facts)), tick)


def expect_facts(memory: MemorySystem, sightings: Sequence[tuple[CodedTriple, str, int]]) -> None:
    store, policy = memory._session.store, memory._policy
    if store.remote and policy != "forget":
        keys = [(*triple, tick, qualifiers) for triple, qualifiers, tick in sightings]
        generals = []
        for triple, _, _ in sightings if policy != "episodic" else ():
            with suppress(Exception):  # this is only a hint, and the policy may never need that form
                generals.append(filing.general_form(memory._generalize, triple))
        filing.expect(store, [] if policy == "semantic" else keys, generals)


def file_sighting(memory: MemorySystem, triple: CodedTriple, qualifiers: str, tick: int) -> None:
    session, kind = memory._session, memory._policy
    if not isinstance(kind, str):
        time = from_tick(tick, session.store.state.settings.clock)
        fact = Memory("short_term", Record(tick, 0, *triple, qualifiers, False), time)
        kind = kind(fact, memory)
        if not isinstance(kind, str) or kind not in POLICIES:
            raise InputError(
                f"The policy returned {show(kind)} for {show(fact.triple)}. "
                f"It must return one of {', '.join(map(repr, POLICIES))}."
            )
    if kind != "forget":
        general = None if kind == "episodic" else filing.general_form(memory._generalize, triple)
        filing.file_fact(session, None if kind == "semantic" else triple, general, tick, None, qualifiers)
