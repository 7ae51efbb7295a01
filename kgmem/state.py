"""What is kept about an agent besides its memories: its settings and where its clock stands."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from kgmem.clock import clock_of
from kgmem.settings import StoredSettings, check_settings, stored_values


class AgentState(NamedTuple):
    """Times are ticks."""

    settings: StoredSettings = StoredSettings()
    now: int | None = None
    origin: int | None = None
    """At first, the first time written. Undated strengths decay from here, and ranks count from here."""
    observed_at: int | None = None
    """The time of the observation in short-term memory."""

    def to_plain(self) -> dict[str, Any]:
        return {**self._asdict(), "settings": stored_values(self.settings)}

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> AgentState:
        settings = StoredSettings(**check_settings(plain["settings"]))
        return cls(settings, plain["now"], plain["origin"], plain["observed_at"])

    def started(self, tick: int, time: object) -> AgentState:
        """The state after the first dated write, whose `time` picks the clock."""
        settings = replace(self.settings, clock=self.settings.clock or clock_of(time))
        return AgentState(settings, tick, tick, None)


new_state: Callable[..., AgentState] = tuple.__new__
"""`new_state(AgentState, fields)` is twice as quick as `AgentState(*fields)`."""
