"""Conditions on episodes, as ANDs, ORs and NOTs of "this edge holds", for the server to run."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, TypeAlias

from kgmem.limits import INT_MAX, INT_MIN

ANY = 0
"""In place of a term's id: whichever term."""

Edge: TypeAlias = tuple[str, int, int]
"""The key of a relation, and the ids of a head and a tail."""

Gate: TypeAlias = int
FALSE: Gate = -2
TRUE: Gate = -1

FAN_IN = 9
"""The server counts in decimal digits."""


class _Node(NamedTuple):
    kind: Literal["edges", "all", "any", "not"]
    inputs: tuple[Gate, ...] = ()
    edges: frozenset[Edge] = frozenset()
    least: int = 1
    """How many of the edges must hold."""


def seek(edge: Edge) -> list[str | int]:
    relation, head, tail = edge
    return [relation, head, tail or INT_MIN, tail or INT_MAX]


class Circuit:
    """Equal gates are made once, and constants are folded away."""

    def __init__(self) -> None:
        self._nodes: list[_Node] = []
        self._gates: dict[_Node, Gate] = {}

    def _gate(self, node: _Node) -> Gate:
        gate = self._gates.setdefault(node, len(self._nodes))
        if gate == len(self._nodes):
            self._nodes.append(node)
        return gate

    def holds(self, edge: Edge, always: bool) -> Gate:
        return TRUE if always else self._gate(_Node("edges", edges=frozenset([edge])))

    def at_least(self, least: int, edges: frozenset[Edge]) -> Gate:
        """Whether so many of the edges hold at once. `least` is below `FAN_IN`."""
        if least <= 0 or len(edges) < least:
            return TRUE if least <= 0 else FALSE
        return self._gate(_Node("edges", edges=edges, least=least))

    def negation(self, gate: Gate) -> Gate:
        return {TRUE: FALSE, FALSE: TRUE}.get(gate) or self._gate(_Node("not", (gate,)))

    def all_of(self, gates: Iterable[Gate]) -> Gate:
        inputs = set(gates) - {TRUE}
        return FALSE if FALSE in inputs else self._tree("all", inputs) if inputs else TRUE

    def any_of(self, gates: Iterable[Gate]) -> Gate:
        inputs = set(gates) - {FALSE}
        if TRUE in inputs or not inputs:
            return TRUE if inputs else FALSE
        # The server unites edges from their bounds, which for rare ones is far less work than a gate.
        nodes = self._nodes
        unions = {gate for gate in inputs if nodes[gate].edges and nodes[gate].least == 1}
        if len(unions) > 1:
            edges = frozenset[Edge]().union(*(nodes[gate].edges for gate in unions))
            inputs = (inputs - unions) | {self.at_least(1, edges)}
        return self._tree("any", inputs)

    def _tree(self, kind: Literal["all", "any"], inputs: set[Gate]) -> Gate:
        gates = sorted(inputs)
        while len(gates) > 1:
            gates = [*gates[FAN_IN:], self._gate(_Node(kind, tuple(gates[:FAN_IN])))]
        return gates[0]

    def program(self, outputs: Iterable[Gate]) -> tuple[dict[str, Any], dict[Gate, int]]:
        """The atoms and levels that `sweep` takes, and the place that each gate's set gets there."""
        needed = set(outputs)
        for gate in range(max(needed), -1, -1):
            if gate in needed:
                needed.update(self._nodes[gate].inputs)
        depths: dict[Gate, int] = {}
        levels: list[list[Gate]] = []
        for gate in sorted(needed):
            depth = depths[gate] = max((depths[below] + 1 for below in self._nodes[gate].inputs), default=0)
            if depth == len(levels):
                levels.append([])
            levels[depth].append(gate)
        places = {gate: place for place, gate in enumerate(gate for level in levels for gate in level)}
        return {
            "atoms": [_atom(self._nodes[gate]) for gate in levels[0]],
            "levels": [[_step(self._nodes[gate], places) for gate in level] for level in levels[1:]],
        }, places


def _atom(node: _Node) -> dict[str, Any]:
    return {"seeks": [seek(edge) for edge in sorted(node.edges)], "least": node.least}


def _step(node: _Node, places: dict[Gate, int]) -> dict[str, Any]:
    needs = {"all": len(node.inputs), "any": 1, "not": 0}[node.kind]
    return {"inputs": [places[gate] for gate in node.inputs], "needs": needs}
