// Episodic memories, oldest first: unpinned, they are the next to be evicted.
MATCH (h)-[m:EPISODIC]->(t) USING INDEX SEEK m:EPISODIC(agent, pinned, position, serial)
WHERE m.agent = $agent AND m.pinned = $pinned AND m.position IS NOT NULL AND m.serial IS NOT NULL
WITH h, m, t ORDER BY m.agent, m.pinned, m.position, m.serial LIMIT $limit
RETURN [m.position, m.serial, coalesce(h.term, h.name), m.relation, coalesce(t.term, t.name), m.qualifiers, m.pinned] AS record
