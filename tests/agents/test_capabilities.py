from datetime import UTC, datetime

import pytest

import kgmem
from kgmem import Blank, InputError, Var
from kgmem.agents import (
    DecisionCache,
    detect_repetition,
    explain,
    predict_action,
    predict_next,
    predict_outcome,
    replay,
    resume_goal,
    sense,
)

SCORE = ("me", "score")
RAIN, SUN, DARK = ("sky", "is", "wet"), ("sky", "is", "dry"), ("light", "is", "dim")
RUN, WALK = ("me", "does", "run"), ("me", "does", "walk")


def lived(memory, *episodes):
    for episode in episodes:
        memory.timeline.record(episode)
    return memory


def score(points):
    return *SCORE, points


def test_a_memory_with_no_answer_gives_none(open_memory):
    memory = open_memory()
    for _ in ("empty", "one episode that fits nothing"):
        assert sense(memory, [RAIN]) is None
        assert detect_repetition(memory, [RAIN], threshold=0) is None
        assert predict_action(memory, [RAIN], [RUN], threshold=0) is None
        assert predict_next(memory, [RAIN], threshold=0) is None
        assert explain(memory, [RUN]) is None
        assert resume_goal(memory, [RUN], [WALK]) is None
        assert predict_outcome(memory, [RAIN], [RUN], SCORE) is None
        assert replay(memory, pytest.fail) is None
        lived(memory, [SUN])


def test_a_sighting_stands_until_it_is_contradicted(open_memory):
    memory = lived(open_memory(), [("key", "in", "hall")], [("key", "in", "shed")], [("hall", "is", "bare")])
    cue, gone = [("key", "in", Var("room"))], [(Var("room"), "is", "bare")]
    assert sense(memory, cue, unless=gone).bindings == {"room": "shed"}
    lived(memory, [("shed", "is", "bare")])
    assert sense(memory, cue, unless=gone) is None


def test_the_present_is_no_repetition_of_itself(open_memory):
    memory = lived(open_memory(), [RAIN], [SUN], [RAIN, DARK])
    assert detect_repetition(memory, [RAIN, DARK]) is None
    assert detect_repetition(memory, [RAIN, DARK], threshold=0.5).time == 1
    assert detect_repetition(memory, [RAIN, DARK], threshold=0.5, weights={DARK: 2}) is None
    assert detect_repetition(lived(memory, [RAIN, DARK]), [RAIN, DARK]).time == 3


def test_a_prediction_never_comes_from_another_action(open_memory):
    memory = lived(open_memory(), [SUN, RUN, score(0)], [RAIN, DARK, WALK, score(5)], [score(4), RUN])
    assert predict_action(memory, [RAIN, DARK], [RUN]) is None
    assert predict_action(memory, [RAIN, DARK], [RUN], threshold=0.1) is None
    change = predict_action(memory, [RAIN, DARK], [RUN], threshold=0, weights={RAIN: 1000})
    assert (change.before.time, change.delta(*SCORE), change.delta("me", "does")) == (1, 5, None)
    assert set(change.added) == {RAIN, DARK, WALK, score(5)}
    assert set(change.removed) == {SUN, RUN, score(0)}
    assert predict_action(memory, [RAIN], [RUN, WALK], threshold=0) is None


@pytest.mark.parametrize("node", [Blank, str])
def test_the_parts_of_two_actions_do_not_make_a_third(open_memory, node):
    def act(label, name, way):
        return [("me", "does", label), (label, "name", name), (label, "way", way)]

    mixed = [RAIN, *act(node("a"), "move", "north"), *act(node("b"), "fire", "south")]
    memory, asked = lived(open_memory(), mixed, [SUN]), act(Var("x"), "move", "south")
    assert predict_action(memory, [RAIN], asked, threshold=0) is None
    lived(memory, act(node("c"), "move", "south"), [DARK])
    assert predict_action(memory, [RAIN], asked, threshold=0).after.triples == (DARK,)


def test_a_blank_is_followed_into_later_episodes_only_by_its_description(open_memory):
    a, b, goal, other = Blank("a"), Blank("b"), Var("goal"), Var("other")
    cooked = [(b, "name", "cook"), (b, "is", "done")]
    memory = lived(open_memory(), [("me", "wants", a), (a, "name", "wash")], [("me", "wants", b), *cooked])
    wanted = [("me", "wants", goal), (goal, "name", Var("name"))]
    with pytest.raises(InputError, match="stood for a blank"):
        resume_goal(memory, wanted, [(goal, "is", "done")])
    with pytest.raises(InputError, match="stood for a blank"):
        sense(memory, [(goal, "name", "wash")], unless=[(goal, "is", "done")])
    values, _ = resume_goal(memory, wanted, [(other, "name", Var("name")), (other, "is", "done")])
    assert values["name"] == "wash"


def test_until_tells_true_from_one(open_memory):
    memory = lived(open_memory(), [RUN, score(0)], [score(1), ("game", "over", 1)], [score(5)])
    assert predict_outcome(memory, [], [RUN], SCORE, discount=1, until=("game", "over", True)).value == 5


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        *((function, [[RAIN]]) for function in (sense, detect_repetition, predict_next, explain)),
        *((function, [[RAIN], [RUN]]) for function in (predict_action, resume_goal)),
        (predict_outcome, [[RAIN], [RUN], SCORE]),
        (replay, [print, [RAIN]]),
    ],
)
def test_each_checks_its_memory_and_hands_on_its_time_limit(function, arguments):
    with pytest.raises(InputError, match="takes a memory"):
        function(kgmem.open().timeline, *arguments)
    with pytest.raises(InputError, match="time_limit"):
        function(kgmem.open(), *arguments, time_limit=0)


def test_changes_follow_anonymous_nodes(open_memory):
    def state(node, level):
        return [("state", "tank", node), (node, "fuel", level), (node, "colour", "red")]

    memory = lived(open_memory(), state(Blank("a"), 9), state(Blank("a"), 7))
    change = predict_next(memory, state(Blank("x"), 9))
    assert [triple[1:] for triple in change.added] == [("fuel", 7)]
    assert change.delta(Var("any"), "fuel") == -2


def test_the_environment_is_predicted_from_the_last_occasion_with_enough_of_a_sequel(open_memory):
    memory = lived(open_memory(), [RAIN], [DARK], [SUN], [RAIN], [RUN], [RAIN])
    assert predict_next(memory, [RAIN]).after.triples == (RUN,)
    assert predict_next(memory, [RAIN], steps=3).after.time == 4
    assert predict_next(memory, [RAIN], steps=6) is None


def test_a_behaviour_is_explained_by_what_came_up_as_it_began(open_memory):
    memory = lived(open_memory(), [SUN, WALK], [SUN, RUN], [SUN], [RAIN, RUN], [RAIN, DARK, RUN], [DARK])
    assert set(explain(memory, [RUN]).added) == {RAIN, RUN}
    assert explain(memory, [WALK]) is None


def test_an_unfinished_goal_is_found_behind_finished_ones(open_memory):
    def wants(*goals):
        return [("me", "wants", goal) for goal in goals]

    goal, done = wants(Var("goal")), [(Var("goal"), "is", "done")]
    memory = lived(
        open_memory(),
        [("tea", "is", "done")],
        wants("mail"),
        [*wants("mail", "tea"), ("kettle", "is", "on")],
        [*wants("mail"), ("mail", "is", "done")],
        [],
    )
    values, episode = resume_goal(memory, goal, done)
    assert (values, episode.time) == ({"goal": "tea"}, 3)
    assert resume_goal(lived(memory, [("tea", "is", "done")]), goal, done) is None


def test_outcomes_are_discounted_averaged_and_end_with_the_game(open_memory):
    over = ("game", "is", "over")
    memory = lived(
        open_memory(),
        *([RAIN, RUN, score(0)], [score(0)], [score(8), over]),
        *([RAIN, RUN, score(0)], [score(-2)], [score(-2)], [score(6), RAIN, RUN]),
    )

    def outcome(**options):
        found = predict_outcome(memory, [RAIN], [RUN], SCORE, discount=0.5, until=over, **options)
        return found.value, found.times

    assert outcome() == (0, (4,))
    assert outcome(horizon=2) == (-2, (4,))
    assert outcome(samples=5) == outcome(samples=5, threshold=0.9) == (2, (4, 1))
    assert predict_outcome(memory, [RAIN], [RUN], ("me", "mood")) is None


@pytest.mark.parametrize(
    "times", [(-5, 0, 7, 9), [datetime(2024, 3, day, tzinfo=UTC) for day in (1, 2, 5, 9)]]
)
def test_replay_visits_each_step_once_on_either_clock(open_memory, times):
    memory, steps = open_memory(), []
    for time, episode in zip(times, ([RAIN], [SUN], [RAIN], [RAIN]), strict=True):
        memory.timeline.record(episode, time)
    assert replay(memory, steps.append) == 3
    assert replay(memory, steps.append, [RAIN]) == 2
    assert [(step.before.time, step.after.time) for step in steps] == [
        (times[start], times[start + 1]) for start in (0, 1, 2, 0, 2)
    ]


def test_only_decisions_are_cached():
    answers = [None, 0, 1]
    decide = DecisionCache(lambda situation: answers.pop(0))
    assert [decide("rain") for _ in range(3)] == [None, 0, 0]
    assert (decide.rules, answers) == ({"rain": 0}, [1])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda memory: predict_next(memory, [RAIN], steps=0), "steps must be"),
        (lambda memory: predict_next(memory, [RAIN], threshold=50), "from 0 to 1"),
        (lambda memory: predict_next(memory, []), "empty"),
        (lambda memory: predict_next(memory, [RAIN], threshold=0, weights={RAIN: "high"}), "weight"),
        (lambda memory: predict_next(memory, [RAIN], threshold=0, weights=[1]), "weights"),
        (lambda memory: predict_next(memory, [("a", "b", [])], threshold=0), "tail"),
        (lambda memory: predict_action(memory, [RAIN], "run"), "list of triples"),
        (lambda memory: predict_action(memory, [RAIN], RUN), "put even a single one in a list"),
        (lambda memory: predict_outcome(memory, [RAIN], [RUN], "score"), "head and relation"),
        (lambda memory: predict_outcome(memory, [RAIN], [RUN], (Blank("me"), "score")), "give a Var"),
        (lambda memory: predict_outcome(memory, [RAIN], [RUN], SCORE, until=[SUN]), "A triple is"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with kgmem.open() as memory, pytest.raises(InputError, match=cause):
        call(memory)
