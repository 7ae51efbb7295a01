"""Steps a second of the Room and Rooms, beside room-env 2.0.7 on the same worlds.

    python -m benchmarks.environments [--episodes N]

Each side is its bare class, resets included, in CPU time: the median of rounds in which they take turns.
"""

import argparse
import statistics
import subprocess
import time
import venv
from pathlib import Path

from kgmem.environments.room import RoomEnv
from kgmem.environments.rooms import RoomsEnv

FOLDER = Path("build/rival-environments")
TARGET = 20

RIVAL = """
import sys, time
from unittest.mock import MagicMock

# It imports these only to seed and to draw. Leaving them out saves 3 GB.
for name in ("torch", "matplotlib", "matplotlib.pyplot", "IPython", "IPython.display"):
    sys.modules[name] = MagicMock()
from room_env.envs.room1 import RoomEnv1
from room_env.envs.room2 import RoomEnv2

if sys.argv[1] == "Room":
    env = RoomEnv1(des_size="l")
    action = lambda step: "desk"
else:
    env = RoomEnv2(room_size="xl-different-prob", randomize_observations="objects")
    action = lambda step: (["room_000"] * 10, ("north", "east", "south", "west")[step % 4])
steps, start = 0, time.process_time()
for _ in range(int(sys.argv[2])):
    env.reset()
    over = False
    while not over:
        over = env.step(action(steps))[2]
        steps += 1
print(steps / (time.process_time() - start))
"""


def install() -> Path:
    venv.create(FOLDER, with_pip=not FOLDER.exists(), symlinks=True)
    pip = [FOLDER / "bin/python", "-m", "pip", "install", "-q", "--disable-pip-version-check"]
    subprocess.run([*pip, "--no-deps", "room-env==2.0.7"], check=True)
    subprocess.run([*pip, "--no-warn-conflicts", "gymnasium", "PyYAML", "tqdm"], check=True)
    return next(FOLDER.glob("lib/*/site-packages/room_env/data"))


def our_rate(env, answers, episodes: int) -> float:
    steps, start = 0, time.process_time()
    for _ in range(episodes):
        env.reset()
        over = False
        while not over:
            over = env.step({"answers": answers, "move": steps % 4})[2]
            steps += 1
    return steps / (time.process_time() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--episodes", type=int, default=3, help="the rival's in a round; kgmem plays 30 for each"
    )
    episodes, worlds = parser.parse_args().episodes, install()
    for name, env, answers in [
        ("Room", RoomEnv(worlds / "des-config-l-v1.json"), ("desk",)),
        ("Rooms", RoomsEnv(worlds / "room-config-xl-different-prob-v2.json"), ("room_000",) * 10),
    ]:
        command = [FOLDER / "bin/python", "-I", "-c", RIVAL, name, str(episodes)]
        rounds = [
            (our_rate(env, answers, 30 * episodes), float(subprocess.check_output(command))) for _ in range(3)
        ]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        verdict = f"target {TARGET} " + ("holds" if ours / theirs >= TARGET else "MISSED")
        print(f"{name}: kgmem {ours:,.0f}, room-env {theirs:,.0f}: {ours / theirs:.0f} times, {verdict}")


if __name__ == "__main__":
    main()
