"""Recall: what its arguments mean, and the order of its answers."""

from __future__ import annotations

from typing import Any

from kgmem.arguments import check_choice, check_real
from kgmem.clock import to_tick
from kgmem.codes import decode_name, encode_head, encode_relation, encode_term, is_name, known_names
from kgmem.errors import InputError
from kgmem.filing import general_head
from kgmem.memory import Memory, to_memory
from kgmem.qualifiers import check_mapping, pair_needle
from kgmem.settings import Generalize
from kgmem.stores.protocol import Pattern, Sieve, Store


def encode_pattern(head: object, relation: object, tail: object) -> Pattern:
    known = known_names.get
    return (
        None if head is None else (type(head) is str and known(head)) or encode_head(head),
        None
        if relation is None
        else (type(relation) is str and known(relation)) or encode_relation(relation),
        None if tail is None else encode_term(tail),
    )


def patterns(pattern: Pattern, by: object, generalize: Generalize | None) -> list[Pattern | None]:
    """What to look for in episodic memory and in semantic memory."""
    if by is not None and check_choice(by, "by", ("recency", "strength", None)) == "recency":
        return [pattern, None]
    general = pattern
    if generalize is not None and pattern[0] is not None:
        general = (general_head(generalize, pattern[0]), pattern[1], pattern[2])
    return [None if by else pattern, general]


def best(store: Store, pattern: Pattern) -> Memory | None:
    """The commonest call, by a shorter way than `recall`."""
    recent, strong = store.recall(pattern, pattern, None, 1)
    if recent:
        return to_memory("episodic", recent[0], store.state)
    return to_memory("semantic", strong[0], store.state) if strong else None


def recall(
    store: Store, episodic: Pattern | None, semantic: Pattern | None, sieve: Sieve | None, limit: int | None
) -> list[Memory]:
    recent, strong = store.recall(episodic, semantic, sieve, limit)
    state, found = store.state, []
    for record in recent:
        found.append(to_memory("episodic", record, state))
    for record in strong:
        found.append(to_memory("semantic", record, state))
    return found


def recall_where(
    store: Store,
    episodic: Pattern | None,
    semantic: Pattern | None,
    at: object,
    since: object,
    where: object,
    limit: int | None,
) -> list[Memory]:
    """`recall` with conditions on time and on qualifiers."""
    if episodic is None and (at is not None or since is not None):
        raise InputError(
            "at and since keep to episodic memories, and by='strength' to semantic ones, which have no "
            "time. Leave one or the other out."
        )
    clock = store.state.settings.clock
    wanted: dict[Any, Any] = {} if where is None else dict(check_mapping(where, "where"))
    highs = [] if at is None else [to_tick(at, clock, "at")]
    lows = [] if since is None else [to_tick(since, clock, "since")]
    if "timestamp" in wanted:
        highs.append(to_tick(wanted.pop("timestamp"), clock, "where['timestamp']"))
        lows.append(highs[-1])
    if "current_time" in wanted:
        raise InputError("Recall reads long-term memory, which has no current_time. Read memory.short_term.")
    strength = None
    if "strength" in wanted:
        strength = check_real(wanted.pop("strength"), "where['strength']", "of 0 or more", lambda x: x >= 0)
    needles = tuple(pair_needle(name, value) for name, value in wanted.items())
    sieve = Sieve(max(lows, default=None), min(highs, default=None), needles)
    if lows or highs:
        semantic = None
    if strength is None:
        return recall(store, episodic, semantic, sieve, limit)
    return [found for found in recall(store, None, semantic, sieve, None) if found.strength == strength][
        :limit
    ]


def entities(store: Store, containing: str) -> list[str]:
    folded = containing.casefold()
    names = (decode_name(code) for code in set(store.nodes()) if is_name(code))
    return sorted(name for name in names if folded in name.casefold())
