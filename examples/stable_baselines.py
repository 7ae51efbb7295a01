"""Train Stable-Baselines3's PPO to file memories in the Room.

pip install stable-baselines3
python examples/stable_baselines.py [STEPS]
"""

import sys

import gymnasium
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

from kgmem.agents import MemoryWrapper


def main(steps: int = 20_000) -> float:
    env = MemoryWrapper(gymnasium.make("kgmem.environments:kgmem/Room-v1"), capacity=32)
    # How the new fact stands to what is remembered says most, and holds in any world.
    env = Monitor(gymnasium.wrappers.FilterObservation(env, ["fact", "gauges"]))
    model = PPO("MultiInputPolicy", env, n_steps=512, learning_rate=1e-3, seed=0, device="cpu")
    model.learn(steps)
    score, _ = evaluate_policy(model, env, n_eval_episodes=10)
    print(f"{score:.1f} right answers of 128")
    return score


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
