"""Graph matching: a backtracking join over all episodes at once, which narrows a bitmap of them."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from operator import itemgetter
from typing import Any, Literal, TypeAlias

from pyroaring import BitMap

from kgmem.terms import BLANK_PREFIX
from kgmem.timeline.cue import Clause, Cue, Deadline
from kgmem.timeline.view import ANY, UNLIMITED, View

WIDE = 512
"""A variable with more candidates than this is put off, in the hope that another will narrow it."""

Outcome: TypeAlias = Literal["done", "wide", "long"]
Domains: TypeAlias = dict[int, Collection[str]]
Supports: TypeAlias = Mapping[int, Mapping[str, BitMap]]
"""For each variable, the nodes that it may stand for, and when."""

_newest = itemgetter(0)


class Join:
    """Each `run` adds to what the earlier ones found, and skips what they settled."""

    __slots__ = (
        "anchored",
        "blank",
        "deadline",
        "every",
        "ground",
        "links",
        "newest",
        "values",
        "width",
        "wild",
    )

    def __init__(self, cue: Cue, deadline: Deadline, every: bool) -> None:
        self.blank = blank = cue.blank
        self.deadline = deadline
        self.every = BitMap() if every else None
        """All the episodes that match, if they are wanted."""
        self.newest = -1
        self.values: dict[Any, str] = {}
        """The binding in the newest episode that matches."""
        self.width = 0
        """After a run that ended "wide": about how many candidates it met."""
        links: dict[int, list[Clause]] = {variable: [] for variable in range(len(blank))}
        self.links = links
        self.ground: list[Any] = []
        self.anchored: list[Clause] = []
        self.wild: dict[int, Clause] = {}
        """Each Var that is only ever one triple's tail. It is bound last, in the one episode found."""
        for clause in cue.clauses:
            head, _, tail = clause
            if type(head) is int:
                links[head].append(clause)
                if type(tail) is str:
                    self.anchored.append(clause)
                elif tail != head:
                    links[tail].append(clause)  # type: ignore[index]
            elif type(tail) is int:
                links[tail].append(clause)
                self.anchored.append(clause)
            else:
                self.ground.append(clause)
        for clause in cue.leaves:
            tail = clause[2]
            if type(tail) is int and not blank[tail] and len(links[tail]) == 1:
                self.wild[tail] = links.pop(tail)[0]
        if self.wild:
            self._set_wild_aside()

    def _set_wild_aside(self) -> None:
        def loosen(clauses: Collection[Clause]) -> list[Clause]:
            return list(dict.fromkeys((c[0], c[1], ANY) if c[2] in self.wild else c for c in clauses))

        self.links = {variable: loosen(clauses) for variable, clauses in self.links.items()}
        loose = loosen(self.wild.values())
        self.ground += [clause for clause in loose if type(clause[0]) is str]
        self.anchored = [clause for clause in self.anchored if clause[2] not in self.wild]
        self.anchored += [clause for clause in loose if type(clause[0]) is int]

    def binding(self, view: View) -> list[str]:
        values = self.values
        for variable, (head, relation, _) in self.wild.items():
            self.deadline.check()
            values[variable] = view.tail_at(values.get(head) or str(head), relation, self.newest)
        return [values[variable] for variable in range(len(values))]

    def unsettled(self, episodes: BitMap) -> BitMap:
        """The episodes that could still change the answer."""
        if self.every is not None:
            return episodes - self.every if self.every else episodes
        if self.newest >= 0 and episodes and episodes.min() <= self.newest:
            episodes = episodes.copy()
            episodes.remove_range(0, self.newest + 1)
        return episodes

    def grounded(self, view: View, episodes: BitMap) -> BitMap:
        """The episodes that hold the triples with no variables. `run` takes only such episodes."""
        for edge in self.ground:
            episodes = view.during(edge, episodes)
            if not episodes:
                break
            self.deadline.check()
        return episodes

    def run(
        self, view: View, episodes: BitMap, budget: int, width: int, supports: Supports | None = None
    ) -> Outcome:
        """Search, unless it takes over `budget` trials, or a variable of over `width` candidates."""
        links, blank, during = self.links, self.blank, view.during
        values: dict[Any, str] = {}
        taken: dict[str, int] = {}
        value = values.get
        domains: Domains = dict(supports) if supports else {}
        pending: list[Any] = [] if supports else self.anchored
        choices: list[tuple[int, list[tuple[int, str, BitMap]], list[Any], Domains, int]] = []
        while True:
            options = []
            if len(values) == len(links):
                self._accept(episodes, values)
            elif self._offer(view, pending, values, domains):
                nodes: Collection[str] | None
                if supports and pending:  # among like nodes, a wrong choice shows only in its neighbours
                    free = (clause[2] if clause[0] in values else clause[0] for clause in pending)
                    variable = min(free, key=lambda variable: len(domains[variable]))
                    nodes = domains.pop(variable)
                else:
                    variable, nodes = self._choose(view, values, domains, width)
                if nodes is None:
                    return "wide"
                checks, pending = [], []
                for clause in links[variable]:
                    head, tail = value(clause[0], clause[0]), value(clause[2], clause[2])
                    if type(head) is str or type(tail) is str or head == tail:
                        checks.append((head, clause[1], tail))
                    else:
                        pending.append(clause)
                distinct = blank[variable]
                for node in nodes:
                    if distinct and (node in taken or not node.startswith(BLANK_PREFIX)):
                        continue
                    budget -= 1
                    if not budget & 15:
                        self.deadline.check()
                    times = episodes
                    if supports:
                        times = episodes & supports[variable][node]
                    for head, relation, tail in checks:
                        if not times:
                            break
                        edge: Any = (
                            node if head == variable else head,
                            relation,
                            node if tail == variable else tail,
                        )
                        times = during(edge, times)
                    if times:
                        options.append((times.max(), node, times))
                if budget < 0:
                    return "long"
            if len(options) == 1:
                _, node, episodes = options[0]
            else:
                if options:
                    options.reverse()  # among equals, try them in the index's order
                    options.sort(key=_newest)
                    choices.append((variable, options, pending, domains, len(values)))
                while True:
                    if not choices:
                        return "done"
                    variable, options, pending, domains, depth = choices[-1]
                    last, node, episodes = options.pop()
                    if not options or last <= self.newest:
                        choices.pop()
                    if last > self.newest and (episodes := self.unsettled(episodes)):
                        break
                domains = domains.copy()
                while len(values) > depth:
                    undone, former = values.popitem()
                    if blank[undone]:
                        del taken[former]
            values[variable] = node
            if blank[variable]:
                taken[node] = variable

    def _accept(self, episodes: BitMap, values: dict[Any, str]) -> None:
        if self.every is not None:
            self.every |= episodes
        elif episodes and episodes.max() > self.newest:
            self.newest, self.values = episodes.max(), values.copy()

    def _offer(self, view: View, clauses: list[Any], values: dict[Any, str], domains: Domains) -> bool:
        """Narrow the candidates at the free end of each clause. False if none are left."""
        for head, relation, tail in clauses:
            outward = type(head) is str or head in values
            variable = tail if outward else head
            known = domains.get(variable)
            if known is not None and len(known) == 1:
                continue
            if outward:
                found = view.index.tails(values.get(head, head), relation, self.blank[tail], WIDE)
            else:
                found = view.heads(relation, values.get(tail, tail), WIDE)
            if found is not None:
                if known is not None:
                    few, many = (known, found) if len(known) <= len(found) else (found, known)
                    found = {node: None for node in few if node in many}
                if not found:
                    return False
                domains[variable] = found
        return True

    def _choose(
        self, view: View, values: dict[Any, str], domains: Domains, width: int
    ) -> tuple[int, Collection[str] | None]:
        """The free variable with the fewest candidates, and those."""
        best, least = -1, UNLIMITED
        for variable, nodes in domains.items():
            if len(nodes) < least:
                best, least = variable, len(nodes)
                if least == 1:
                    break
        if best >= 0:
            return best, domains.pop(best)
        limit = WIDE
        while True:
            for variable, clauses in self.links.items():
                found = (
                    None if variable in values else self.candidates(view, variable, clauses, values, limit)
                )
                if found is not None:
                    return variable, found
            limit *= 8
            if limit > width:
                self.width = limit
                return -1, None

    def candidates(
        self, view: View, variable: int, clauses: list[Any], values: dict[Any, str], limit: int
    ) -> Collection[str] | None:
        self.deadline.check()
        for head, relation, tail in clauses:
            head, tail = values.get(head, head), values.get(tail, tail)
            if head == variable:
                found = view.heads(relation, tail if type(tail) is str else ANY, limit)
            else:
                found = (
                    view.index.tails(head, relation, self.blank[variable], limit)
                    if type(head) is str
                    else None
                )
            if found is not None:
                return found
        return None
