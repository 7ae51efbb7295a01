"""TankSoar, from Nuxoll and Laird, "Enhancing intelligent agents with episodic memory" (2012)."""

from kgmem.environments.tanksoar.env import TankSoarEnv
from kgmem.environments.tanksoar.rules import RuleTank
from kgmem.environments.tanksoar.senses import MOVES, Command, Senses

__all__ = ["MOVES", "Command", "RuleTank", "Senses", "TankSoarEnv"]
