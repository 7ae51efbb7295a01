import random

import gymnasium
import pytest

from kgmem.environments.eaters import NEIGHBOURS, POINTS, SIDE, VIEW
from kgmem.environments.grids import STEPS, flood, floor_plan
from kgmem.errors import InputError


def make(**options):
    return gymnasium.make("kgmem.environments:kgmem/Eaters-v0", **options)


def table(observation):
    return {(head, relation): tail for head, relation, tail in observation["facts"]}


def test_the_view_is_the_picture_around_the_eater_and_moves_score_what_they_enter():
    env, rng = make(render_mode="ansi"), random.Random(0)
    facts, met = table(env.reset(seed=3)[0]), set()
    for step in range(1, 201):
        rows = [line[::2] for line in env.render().split("\n")]
        assert len(rows) == len(rows[0]) == 16 + 2
        x, y = facts["eater", "x"], facts["eater", "y"]
        for (dx, dy), name in VIEW.items():
            inside = 0 <= x + dx < 16 and 0 <= y + dy < 16
            symbol = rows[y + dy + 1][x + dx + 1] if inside else "#"
            assert symbol in {"wall": "#", "food": ".", "bonus": "*", "empty": " E"}[facts[name, "content"]]
        move = rng.randrange(4)
        met.add(content := facts[NEIGHBOURS[move], "content"])
        observation, reward, _, truncated, _ = env.step(move)
        before, facts = facts, table(observation)
        assert reward == {"wall": 0, "empty": 0, "food": 5, "bonus": 10}[content]
        assert facts["eater", "score"] == before["eater", "score"] + reward
        moved = (facts["eater", "x"] - x, facts["eater", "y"] - y)
        assert moved == ((0, 0) if content == "wall" else STEPS[move])
        assert truncated == (step == 200)
    assert met == {"wall", *POINTS}


def test_the_game_ends_when_all_is_eaten():
    env, rng = make(max_steps=10**6, render_mode="ansi"), random.Random(0)
    env.reset(seed=0)
    board, points, terminated = env.render(), 0, False
    while not terminated:
        _, reward, terminated, _, _ = env.step(rng.randrange(4))
        points += reward
    assert points == 5 * board.count(".") + 10 * board.count("*")


@pytest.mark.parametrize("seed", range(30))
def test_walls_never_cut_a_board_in_two(seed):
    floor = floor_plan(SIDE, walls=40, longest=5, rng=random.Random(seed))
    assert len(list(flood(floor[0], set(floor).__contains__))) == len(floor) - 1 < SIDE**2 - 10


def test_it_draws_an_image():
    env = make(render_mode="rgb_array")
    env.reset(seed=0)
    image = env.render()
    assert image.shape == (432, 432, 3)
    assert len({tuple(pixel) for pixel in image[::24, ::24].reshape(-1, 3)}) == 4


@pytest.mark.parametrize("action", [4, -1, "north", 1.5, None])
def test_an_illegal_action_is_refused(action):
    env = make().unwrapped
    env.reset(seed=0)
    with pytest.raises(InputError, match="from 0 to 3"):
        env.step(action)
    assert env.step(0)[0]["time"] == 2
