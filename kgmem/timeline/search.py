"""The search of an embedded timeline: first for a graph match, the quicker, then for the best score."""

from __future__ import annotations

from collections.abc import Sequence

from pyroaring import BitMap

from kgmem.timeline.backtracking import Backtracking, Outcome
from kgmem.timeline.cue import Cue, Deadline, Query
from kgmem.timeline.join import WIDE, Join
from kgmem.timeline.scoring import best_episode
from kgmem.timeline.sieve import Sieve
from kgmem.timeline.surface import leaf_times
from kgmem.timeline.view import UNLIMITED, View

LARGE = 20
"""From this many variables, a join that takes over `TRIALS_A_VARIABLE` gets the help of a sieve."""
TRIALS_A_VARIABLE = 4
SMALL_TRIALS = 2000
"""A smaller one gets it after this many, or it would retry a part that fails under every other binding."""

_EDGES_A_TRIAL = 4
_RUNS_A_TRIAL = 8  # reading this many runs from a block costs about as much as trying one candidate


def search(query: Query, view: View, episodes: BitMap) -> tuple[int, list[str] | None, Sequence[bool]] | None:
    """As `TimelineStore.match`, with an ordinal for the tick."""
    cue, deadline, allowed = query.cue, query.deadline, episodes
    unwanted = leaf_times(query.negative, view, episodes, deadline) if query.negative else []
    for times in unwanted:
        allowed = allowed - times
    join = Join(cue, deadline, every=False)
    _solve(cue, join, view, allowed)
    if join.newest >= 0:
        return join.newest, join.binding(view), ()
    if query.exact:
        return None
    leaves = leaf_times(cue, view, episodes, deadline) + unwanted
    best = best_episode(leaves, query.units, deadline)
    return None if best is None else (best, None, [best in times for times in leaves])


def all_matches(cue: Cue, view: View, episodes: BitMap, deadline: Deadline) -> BitMap:
    join = Join(cue, deadline, every=True)
    _solve(cue, join, view, episodes)
    return join.every or BitMap()


def _solve(cue: Cue, join: Join, view: View, episodes: BitMap) -> None:
    episodes = join.grounded(view, episodes)
    if not episodes:
        return
    count = len(join.links)
    budget = TRIALS_A_VARIABLE * count if count >= LARGE else SMALL_TRIALS
    outcome = Backtracking(join, view, budget).run(episodes, WIDE)
    if outcome == "long":
        outcome, episodes = _solve_long(join, view, episodes)
    if outcome == "wide":
        _solve_wide(cue, join, view, episodes)


def _solve_long(join: Join, view: View, episodes: BitMap) -> tuple[Outcome, BitMap]:
    """The join keeps branching. It takes turns with a sieve, since either may be far the quicker."""
    sieve, budget = Sieve(join, view, join.unsettled(episodes)), TRIALS_A_VARIABLE * len(join.links)
    while True:
        budget *= 2
        more = sieve.advance(_EDGES_A_TRIAL * budget)
        episodes = join.unsettled(sieve.episodes)
        if not episodes:
            return "done", episodes
        outcome = Backtracking(join, view, budget if more else UNLIMITED, sieve.supports).run(episodes, WIDE)
        if outcome != "long":
            return outcome, episodes


def _solve_wide(cue: Cue, join: Join, view: View, episodes: BitMap) -> None:
    """Some variable has very many candidates, though few in any one block.

    Reading blocks back from the present wins if a match is recent, and trying every candidate if it is not.
    Each gets as much work as the other in turn.
    """
    spent, width = 0, join.width
    for block, share, runs in view.by_block(join.unsettled(episodes), {clause[1] for clause in cue.clauses}):
        join.deadline.check()
        if share.max() <= join.newest:
            return
        Backtracking(join, block, UNLIMITED).run(share, UNLIMITED * 8)
        spent += runs // _RUNS_A_TRIAL
        if spent >= width and join.newest < share.min():
            episodes = join.unsettled(episodes).copy()
            episodes.remove_range(share.min(), UNLIMITED)
            if not episodes or Backtracking(join, view, UNLIMITED).run(episodes, width) == "done":
                return
            width *= 8
