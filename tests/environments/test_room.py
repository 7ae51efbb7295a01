import json
import statistics

import gymnasium
import pytest

from kgmem import InputError
from kgmem.environments.room import RoomEnv, generate_room


@pytest.fixture
def paper_room(shared):
    return gymnasium.make(
        "kgmem.environments:kgmem/Room-v1", world=shared / "data/rooms/des-config-l-v1.json"
    )


def episode(env, seed, answer):
    observation, info = env.reset(seed=seed)
    seen, total, over = [], 0, False
    while not over:
        seen += observation["facts"]
        ((head, _),) = observation["questions"]
        observation, reward, over, truncated, _ = env.step({"answers": (answer(head, seen, info),)})
        assert not truncated
        total += reward
    assert observation["questions"] == ()
    return total, seen, info


def usual_place(head, seen, info):
    return next(place for thing, _, place in info["commonsense"] if head.endswith(f"'s {thing}"))


def test_82_of_the_128_observations_are_commonsense(paper_room):
    _, seen, info = episode(paper_room, 0, lambda *_: "")
    assert len(seen) == 128
    assert sum(place == usual_place(head, seen, info) for head, _, place in seen) == 82


def test_commonsense_scores_91_1(paper_room):
    exact = sum(
        statistics.fmean(usual_place(head, (), paper_room.reset()[1]) == place for head, _, place in askable)
        for _, askable in list(paper_room.unwrapped.world.stream())[:128]
    )
    assert exact == pytest.approx(91.1, abs=0.05)
    scores = [episode(paper_room, seed, usual_place)[0] for seed in range(100)]
    assert statistics.fmean(scores) == pytest.approx(91.1, abs=1.5)
    assert statistics.pstdev(scores) == pytest.approx(5, abs=1.1)


def test_a_perfect_memory_answers_everything_and_silence_nothing():
    def last_seen(head, seen, info):
        return next(place for known, _, place in reversed(seen) if known == head)

    assert episode(RoomEnv(3), 0, last_seen)[0] == 128
    assert episode(RoomEnv(3), 0, lambda *_: "")[0] == 0


def test_people_are_seen_alphabetically_and_asked_about_while_their_sighting_holds():
    routines = {"zoe": [["mug", "sink"]], "al": [["key", "hook"], ["key", "desk"], ["key", "hook"]]}
    world = RoomEnv({"components": routines, "semantic_knowledge": {}, "last_timestep": 3}).world
    key, mug = ("al's key", "atlocation", "hook"), ("zoe's mug", "atlocation", "sink")
    assert list(world.stream()) == [(key, [key]), (mug, [mug]), (key, [key, mug]), (mug, [key, mug])]


def test_generated_worlds_have_the_papers_size_and_can_be_saved(tmp_path):
    world = RoomEnv().world
    assert (len(world.routines), len(world.commonsense), world.steps) == (64, 16, 128)
    (tmp_path / "world.json").write_text(json.dumps(generate_room(0)))
    assert world == RoomEnv(0).world == RoomEnv(tmp_path / "world.json").world != RoomEnv(1).world
    assert len(RoomEnv(generate_room(people=200, things=40, places=3)).world.routines) == 200


@pytest.mark.parametrize("action", [None, "desk", {}, {"answers": "d"}, {"answers": ("desk", "sink")}])
def test_a_malformed_action_is_refused_and_costs_no_step(action):
    env = RoomEnv()
    env.reset()
    with pytest.raises(InputError, match="answers"):
        env.step(action)
    assert env.step({"answers": ("",)})[0]["time"] == 1


def test_stepping_after_the_end_is_refused():
    env = RoomEnv()
    episode(env, 0, lambda *_: "")
    with pytest.raises(InputError, match="reset"):
        env.step({"answers": ("",)})
