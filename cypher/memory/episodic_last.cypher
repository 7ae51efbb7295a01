// Episodic memories of any triple, newest first.
MATCH (h)-[m:EPISODIC]->(t) USING INDEX SEEK m:EPISODIC(agent, pinned, position, serial)
WHERE m.agent = $agent AND m.pinned = $pinned AND $low <= m.position <= $high AND m.serial IS NOT NULL
  AND all(needle IN $needles WHERE m.qualifiers CONTAINS needle)
WITH h, m, t ORDER BY m.agent DESC, m.pinned DESC, m.position DESC, m.serial DESC LIMIT $limit
RETURN [m.position, m.serial, coalesce(h.term, h.name), m.relation, coalesce(t.term, t.name), m.qualifiers, m.pinned] AS record
