"""An agent's clock. Stores see only ticks: the step itself, or microseconds since 1970 in UTC."""

from __future__ import annotations

import time as system_time
from datetime import UTC, date, datetime, timedelta
from typing import TYPE_CHECKING, Literal, TypeAlias

from kgmem import limits
from kgmem.errors import InputError
from kgmem.terms import check_number, show

if TYPE_CHECKING:
    from kgmem.state import AgentState

Clock: TypeAlias = Literal["steps", "wall"]
Time: TypeAlias = int | datetime
TimeLike: TypeAlias = int | datetime | date

TICKS_PER_DAY = 86_400_000_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)
_WALL_TICKS = range(
    (datetime.min.replace(tzinfo=UTC) - _EPOCH) // _TICK,
    (datetime.max.replace(tzinfo=UTC) - _EPOCH) // _TICK + 1,
)


def clock_of(time: object) -> Clock:
    return "wall" if isinstance(time, date) else "steps"


def to_tick(time: object, clock: Clock | None, what: str = "time") -> int:
    """Check a time against the agent's clock, if it has one yet."""
    if isinstance(time, date):
        if clock == "steps":
            raise InputError(
                f"This agent's clock counts steps, but {what} is the date {time.isoformat()}. "
                "Give an int, or use another agent for dated memories."
            )
        return _wall_tick(time, what)
    step = check_number(time, what)
    if clock == "wall" or type(step) is not int:
        wanted = {
            "wall": "a date, or a datetime with a zone",
            "steps": "an int",
            None: "an int or a datetime",
        }
        reason = {
            "wall": "This agent has a wall clock, so ",
            "steps": "This agent counts steps, so ",
            None: "",
        }
        raise InputError(f"{reason[clock]}{what} must be {wanted[clock]}, not {show(time)}.")
    return step


def _wall_tick(time: date, what: str) -> int:
    if not isinstance(time, datetime):
        time = datetime(time.year, time.month, time.day, tzinfo=UTC)
    if time.tzinfo is None or time.utcoffset() is None:
        raise InputError(
            f"{what} is {time.isoformat()}, which has no time zone. "
            "Add a zone, such as tzinfo=datetime.timezone.utc."
        )
    tick = int((time - _EPOCH) // _TICK)
    if tick not in _WALL_TICKS:
        raise InputError(f"{what} is {time.isoformat()}, outside the years 1 to 9999 in UTC. Give another.")
    return tick


def fits_clock(tick: int, state: AgentState) -> bool:
    return tick in _WALL_TICKS if state.settings.clock == "wall" else limits.INT_MIN <= tick <= limits.INT_MAX


def from_tick(tick: int, clock: Clock | None) -> Time:
    return _EPOCH + timedelta(microseconds=tick) if clock == "wall" else tick


def show_tick(tick: int, clock: Clock | None) -> str:
    time = from_tick(tick, clock)
    return time.isoformat() if isinstance(time, datetime) else f"step {time}"


def present() -> int:
    return system_time.time_ns() // 1000


def next_tick(state: AgentState) -> int:
    """What `time=None` means for an observation or an episode."""
    now = state.now
    if state.settings.clock == "wall":
        tick = present() if now is None else max(present(), now + 1)
        if tick in _WALL_TICKS:
            return tick
    elif now != limits.INT_MAX:
        return 1 if now is None else now + 1
    raise InputError("The clock is at the last time that it can hold. Pass time=memory.now, or clear it.")


def forward_tick(state: AgentState, time: object) -> int:
    """The tick of an observation or an episode, which cannot lie in the past."""
    if time is None:
        return next_tick(state)
    clock = state.settings.clock
    tick = to_tick(time, clock)
    if state.now is not None and tick < state.now:
        raise InputError(
            f"The time, {show_tick(tick, clock)}, is before now, {show_tick(state.now, clock)}, and "
            "observations and episodes only move forward. Use remember() to file a fact in the past."
        )
    return tick


def remembered_tick(state: AgentState, time: object) -> int:
    """The tick of a remembered fact, which may lie in the past but not in a wall clock's future."""
    clock = state.settings.clock
    if time is None:
        return next_tick(state) if clock == "wall" else state.now or 0
    if type(time) is int and clock == "steps" and limits.INT_MIN <= time <= limits.INT_MAX:
        return time
    tick = to_tick(time, clock)
    if isinstance(time, date) and tick > present() and (state.now is None or tick > state.now):
        raise InputError(
            f"The time, {show_tick(tick, 'wall')}, is in the future, and would move the clock there for "
            "good. Give a time up to the present, and keep a planned date as a tail or a qualifier."
        )
    return tick
