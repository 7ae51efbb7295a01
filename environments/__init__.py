"""Gymnasium environments. They know nothing of memory.

Importing this package registers them: `gymnasium.make("kgmem.environments:kgmem/Room-v1")`.
"""

import gymnasium

gymnasium.register("kgmem/Room-v1", "kgmem.environments.room:RoomEnv")
gymnasium.register("kgmem/Rooms-v2", "kgmem.environments.rooms:RoomsEnv")
gymnasium.register("kgmem/Eaters-v0", "kgmem.environments.eaters:EatersEnv")
gymnasium.register("kgmem/TankSoar-v0", "kgmem.environments.tanksoar:TankSoarEnv")
gymnasium.register("kgmem/Planning-v0", "kgmem.environments.planning:PlanningEnv")
