// Semantic memories that have decayed to the floor all take one rank. Each passes through here once.
MATCH (h)-[m:SEMANTIC]->(t) USING INDEX SEEK m:SEMANTIC(agent, pinned, position, serial)
WHERE m.agent = $agent AND m.pinned IN [false, true] AND $above < m.position <= $up_to AND m.serial IS NOT NULL
SET m.position = $position
RETURN [m.position, m.serial, coalesce(h.term, h.name), m.relation, coalesce(t.term, t.name), m.qualifiers, m.pinned, m.strength, m.since] AS record
