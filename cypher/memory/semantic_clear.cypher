// Deletes the agent's semantic memories, and names the entities that may now stand alone.
MATCH ()-[m:SEMANTIC]->() USING INDEX SEEK m:SEMANTIC(agent, pinned, position, serial)
WHERE m.agent = $agent AND m.pinned IN [false, true] AND m.position IS NOT NULL AND m.serial IS NOT NULL
WITH m, [m.head_key, m.tail_key] AS ends
DELETE m
WITH ends
UNWIND ends AS key
RETURN DISTINCT key
