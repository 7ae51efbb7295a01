"""What a durable store keeps about an agent, so that opening reads one small record."""

from __future__ import annotations

import json
from typing import NamedTuple

from kgmem.state import AgentState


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
