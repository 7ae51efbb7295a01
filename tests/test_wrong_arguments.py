"""The public calls outside `MemorySystem` refuse a wrong argument by name, as it does."""

import gymnasium
import pytest

import kgmem
from kgmem import agents
from kgmem.environments.room import generate_room
from kgmem.environments.rooms import generate_rooms
from kgmem.show import write_html, write_png


def huge_problem():
    with open("huge.pddl", "wb") as file:
        file.truncate(5 << 20)
    return gymnasium.make("kgmem/Planning-v0", problem="huge.pddl")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: write_html(None, "a.html"), "takes a memory"),
        (lambda: write_png("robot.kgmem", "a.png"), "takes a memory"),
        (lambda: generate_room(-1), "seed must be"),
        (lambda: generate_room(steps=-4), "steps must be"),
        (lambda: generate_rooms("x"), "seed must be"),
        (lambda: agents.flag_patterns([], {"tower": None}), "list of triples"),
        (lambda: agents.replay(kgmem.open(), None), "learn must be"),
        (lambda: agents.DecisionCache({}), "decide must be"),
        (lambda: gymnasium.make("kgmem/Planning-v0", domain="hanoi", size=2000), "from 2 to 100"),
        (huge_problem, "over 4 MiB"),
    ],
)
def test_the_cause_is_named(call, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(kgmem.InputError, match=cause):
        call()
