"""What a durable store keeps about an agent, so that opening reads one small record."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from kgmem.state import AgentState
from kgmem.stores.protocol import Store


class Ledger(NamedTuple):
    state: AgentState = AgentState()
    serial: int = 0
    sizes: tuple[int, ...] = (0, 0, 0)
    """The number of records of each kind."""

    def to_json(self) -> str:
        return json.dumps({**self.state.to_plain(), "serial": self.serial, "sizes": self.sizes})

    @classmethod
    def from_json(cls, text: str) -> Ledger:
        """Raises ValueError if the text is not a ledger."""
        try:
            plain = json.loads(text)
            return cls(AgentState.from_plain(plain), plain["serial"], tuple(plain["sizes"]))
        except (KeyError, TypeError) as error:
            raise ValueError(text) from error


class Counted(Protocol):
    size: int


class DurableStore(Store):
    """A store whose shelves know their sizes from the ledger."""

    durable = True
    _shelves: Sequence[Counted]

    def _ledger(self) -> Ledger:
        return Ledger(self.state, self.serial, tuple(shelf.size for shelf in self._shelves))

    def _take(self, ledger: Ledger) -> None:
        self.state, self.serial, sizes = ledger
        for shelf, size in zip(self._shelves, sizes, strict=True):
            shelf.size = size
