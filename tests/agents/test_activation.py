import math

import pytest

import kgmem
from kgmem import Activation, Blank, InputError, Var

SIGN, WALL, FLOOR = ("sign", "says", "stop"), ("wall", "is", "grey"), ("floor", "is", "wet")


@pytest.fixture
def memory():
    with kgmem.open() as memory:
        yield memory


@pytest.mark.parametrize(("uses", "tolerance"), [((3, 3, 40), 1e-12), (range(1, 60, 2), 0.01)])
def test_a_level_is_the_log_of_the_decayed_uses(memory, uses, tolerance):
    activation = Activation(memory)
    for step in range(1, 61):
        activation.record([SIGN, WALL])
        for _ in range(uses.count(step)):
            activation.use([SIGN])
    expected = math.log(sum((61 - step) ** -0.5 for step in (1, *uses)))
    assert activation.level(SIGN) == pytest.approx(expected, abs=tolerance)
    assert activation.level(WALL) == pytest.approx(-0.5 * math.log(60))
    activation.record([WALL])
    assert activation.level(SIGN) is None
    activation.record([SIGN])
    assert activation.level(SIGN) == 0


def test_use_decides_which_episode_is_most_alike(open_memory):
    activation = Activation(memory := open_memory())
    for episode in ([SIGN], [WALL, FLOOR], cue := [SIGN, WALL, FLOOR]):
        now = activation.record(episode)
    assert memory.timeline.match(cue, before=now).time == activation.match(cue, before=now).time == 2
    activation.use([SIGN])
    found = activation.match(cue, before=now)
    assert (found.time, found.score) == (1, 2)
    assert activation.match(cue, before=now, threshold=0.58) == found
    assert activation.match(cue, before=now, threshold=0.59) is None


def test_episodes_keep_only_what_is_active_enough(open_memory):
    activation = Activation(memory := open_memory(), keep=-0.5)
    for _ in range(3):
        now = activation.record([SIGN, WALL])
    assert [len(memory.timeline.episode(time).triples) for time in (1, 2, 3)] == [2, 2, 0]
    activation.use([SIGN])
    activation.record([FLOOR], now)
    assert set(memory.timeline.episode(now).triples) == {SIGN, FLOOR}
    assert activation.level(WALL) == pytest.approx(-0.5 * math.log(3))


def test_a_variable_takes_the_weight_of_the_most_active_triple_that_it_fits(memory):
    activation, dull = Activation(memory), (Blank("b"), "is", "grey")
    activation.record([WALL, dull, FLOOR])
    activation.use([WALL])
    cue = [(Var("x"), "is", "grey"), (Blank("z"), "is", "grey"), ("floor", "is", Var("y")), SIGN]
    assert list(activation.weights(cue).values()) == [2, 1, 1, 1]


def test_bad_input_is_refused_and_changes_nothing(memory):
    activation = Activation(memory)
    activation.record([SIGN], 5)
    for call, cause in [
        (lambda: activation.use([SIGN, WALL]), "not current"),
        (lambda: activation.record([WALL], 4), "before now"),
        (lambda: activation.match([SIGN], threshold="high"), "threshold"),
        (lambda: activation.match(None), "list of triples"),
        (lambda: activation.match([("sign", "says", [])]), "tail"),
        (lambda: Activation(memory, decay=1), "between 0 and 1"),
        (lambda: Activation(memory, keep=math.nan), "keep"),
    ]:
        with pytest.raises(InputError, match=cause):
            call()
    assert (activation.level(SIGN), activation.level(WALL)) == (0, None)
