// Short-term memories that fit a pattern, newest first.
MATCH (h)-[m:SHORT_TERM]->(t) USING INDEX SEEK m:SHORT_TERM(agent, pinned, position, serial)
WHERE m.agent = $agent AND m.pinned = $pinned AND $low <= m.position <= $high AND m.serial IS NOT NULL
  AND ($head IS NULL OR m.head_key = $head) AND ($relation IS NULL OR m.relation_key = $relation)
  AND ($tail IS NULL OR m.tail_key = $tail)
  AND all(needle IN $needles WHERE m.qualifiers CONTAINS needle)
WITH h, m, t ORDER BY m.agent DESC, m.pinned DESC, m.position DESC, m.serial DESC LIMIT $limit
RETURN [m.position, m.serial, coalesce(h.term, h.name), m.relation, coalesce(t.term, t.name), m.qualifiers, m.pinned] AS record
