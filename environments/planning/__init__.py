"""Classical planning: twelve domains with instance generators, and users' own STRIPS files."""

from kgmem.environments.planning.env import PlanningEnv
from kgmem.environments.planning.generators import DOMAINS

__all__ = ["DOMAINS", "PlanningEnv"]
