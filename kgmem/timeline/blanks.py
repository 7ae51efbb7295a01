"""Blanks are filed under reusable nodes, so that a fresh label in every episode does not make fresh edges."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import Any

from kgmem.terms import BLANK_PREFIX, MARK, CodedTriple

IDLE_POOLS = 4096
"""Forgetting an idle node is always safe, so a stream of ever new shapes cannot grow the pools for good."""

Pool = tuple[str, str]
"""Where a node was first seen: under a node, "" for a name or "^" for nothing; and by which relation."""


def is_blank(code: str) -> bool:
    return code.startswith(BLANK_PREFIX)


class BlankPool:
    """The nodes of the last episode's blanks, and the idle nodes. The same changes give the same nodes."""

    def __init__(self) -> None:
        self.nodes: dict[str, str] = {}
        """The code of each blank in the last episode, and the code of its node."""
        self.uses: dict[str, int] = {}
        """How often each of those blanks is a head or a tail."""
        self.homes: dict[str, Pool] = {}
        """The pool that each of them gives its node back to."""
        self.idle: dict[Pool, list[str]] = {}
        self.made = 0

    def translate(
        self, added: Collection[CodedTriple], removed: Collection[CodedTriple]
    ) -> tuple[list[CodedTriple], list[CodedTriple]]:
        """Take in a change, and return it with nodes for blanks, in the same order.

        A node that the change frees may be taken again at once, so an edge may be in both lists.
        """
        node = self.nodes.get
        gone = [(node(head, head), relation, node(tail, tail)) for head, relation, tail in removed]
        self.follow(added, removed)
        return [(node(head, head), relation, node(tail, tail)) for head, relation, tail in added], gone

    def follow(self, added: Collection[CodedTriple], removed: Collection[CodedTriple]) -> None:
        """Take in a change: free the nodes of the blanks that leave, then give nodes to those that come."""
        uses = self.uses
        fresh: dict[str, CodedTriple] = {}  # each new blank's first triple into it, or else out of it
        for triple in added:
            head, _, tail = triple
            if head in uses:
                uses[head] += 1
            elif head[0] == MARK and head[1] == "_":
                uses[head], fresh[head] = 1, triple
            if tail[0] == MARK and tail[1] == "_":
                if tail in uses:
                    uses[tail] += 1
                    if tail in fresh and fresh[tail][2] != tail:
                        fresh[tail] = triple
                else:
                    uses[tail], fresh[tail] = 1, triple
        if uses:
            for head, _, tail in removed:
                if head in uses:
                    uses[head] = left = uses[head] - 1
                    if not left:
                        self._release(head)
                if tail in uses:
                    uses[tail] = left = uses[tail] - 1
                    if not left:
                        self._release(tail)
        if fresh:
            nodes = self.nodes
            for blank, (head, relation, _) in fresh.items():
                if head in fresh and head not in nodes:
                    self._place_line(blank, fresh)
                elif blank not in nodes:
                    self._place(blank, (nodes.get(head, ""), relation))

    def _release(self, blank: str) -> None:
        del self.uses[blank]
        self.idle.setdefault(self.homes.pop(blank), []).append(self.nodes.pop(blank))
        if len(self.idle) > IDLE_POOLS:
            self.idle = dict(list(self.idle.items())[IDLE_POOLS // 2 :])

    def _place_line(self, blank: str, fresh: dict[str, CodedTriple]) -> None:
        """Place a new blank's new ancestors, from the top, and then the blank."""
        nodes, line = self.nodes, {}
        while blank in fresh and blank not in nodes and blank not in line:
            line[blank] = fresh[blank]
            blank = fresh[blank][0]
        for blank, (head, relation, _) in reversed(line.items()):
            self._place(blank, (nodes.get(head) or ("^" if head in fresh else ""), relation))

    def _place(self, blank: str, home: Pool) -> None:
        self.homes[blank] = home
        idle = self.idle.get(home)
        if idle:
            self.nodes[blank] = idle.pop()
            if not idle:
                del self.idle[home]
        else:
            self.made += 1
            self.nodes[blank] = f"{BLANK_PREFIX}b{self.made}"

    def exporter(self) -> Callable[[Iterable[CodedTriple]], list[CodedTriple]]:
        """A function that relabels edges for a snapshot, in which the last episode has users' labels."""
        labels = {node: blank for blank, node in self.nodes.items()}
        taken = set(self.nodes)
        for node in sorted(taken - labels.keys()):  # a user's label that some other node may bear
            label = node
            while label in taken:
                label += "_"
            taken.add(label)
            labels[node] = label
        get = labels.get
        return lambda edges: [(get(head, head), relation, get(tail, tail)) for head, relation, tail in edges]

    def to_plain(self) -> dict[str, Any]:
        """A copy that JSON can hold."""
        return {
            "live": [
                [blank, node, self.uses[blank], *self.homes[blank]] for blank, node in self.nodes.items()
            ],
            "idle": [[*home, *nodes] for home, nodes in self.idle.items()],
            "made": self.made,
        }

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> BlankPool:
        pool = cls()
        for blank, node, uses, parent, relation in plain["live"]:
            pool.nodes[blank], pool.uses[blank], pool.homes[blank] = node, uses, (parent, relation)
        pool.idle = {(parent, relation): nodes for parent, relation, *nodes in plain["idle"]}
        pool.made = plain["made"]
        return pool
