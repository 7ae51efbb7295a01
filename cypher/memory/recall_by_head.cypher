// The most recent episodic memories with this head, then the strongest semantic ones.
// The revision comes last, so that the reader can tell whether a commit came in between.
MATCH (h)-[m:EPISODIC]->(t) USING INDEX SEEK m:EPISODIC(head_key, position, serial)
WHERE m.head_key = $episodic_head
  AND $low <= m.position <= $high AND m.serial IS NOT NULL
  AND ($tail IS NULL OR m.tail_key = $tail)
  AND all(needle IN $needles WHERE m.qualifiers CONTAINS needle)
WITH h, m, t ORDER BY m.head_key DESC, m.position DESC, m.serial DESC LIMIT $episodic_limit
RETURN [m.position, m.serial, coalesce(h.term, h.name), m.relation, coalesce(t.term, t.name), m.qualifiers, m.pinned] AS record
UNION ALL
MATCH (h)-[m:SEMANTIC]->(t) USING INDEX SEEK m:SEMANTIC(head_key, position, serial)
WHERE m.head_key = $semantic_head
  AND $low <= m.position <= $high AND m.serial IS NOT NULL
  AND ($tail IS NULL OR m.tail_key = $tail)
  AND all(needle IN $needles WHERE m.qualifiers CONTAINS needle)
WITH h, m, t ORDER BY m.head_key DESC, m.position DESC, m.serial DESC LIMIT $semantic_limit
RETURN [m.position, m.serial, coalesce(h.term, h.name), m.relation, coalesce(t.term, t.name), m.qualifiers, m.pinned, m.strength, m.since] AS record
UNION ALL
MATCH (a:KgmemAgent {name: $agent})
RETURN a.revision AS record
