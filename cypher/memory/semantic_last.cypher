// Semantic memories of any triple, strongest first.
MATCH (h)-[m:SEMANTIC]->(t) USING INDEX SEEK m:SEMANTIC(agent, pinned, position, serial)
WHERE m.agent = $agent AND m.pinned = $pinned AND $low <= m.position <= $high AND m.serial IS NOT NULL
  AND all(needle IN $needles WHERE m.qualifiers CONTAINS needle)
WITH h, m, t ORDER BY m.agent DESC, m.pinned DESC, m.position DESC, m.serial DESC LIMIT $limit
RETURN [m.position, m.serial, coalesce(h.term, h.name), m.relation, coalesce(t.term, t.name), m.qualifiers, m.pinned, m.strength, m.since] AS record
