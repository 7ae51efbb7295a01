// Strongest facts
// A stored strength is as of its last write, so the table works out what decay has left of it.
MATCH (a:KgmemAgent {name: $agent})
MATCH fact = (h)-[m:SEMANTIC {agent: a.name}]->(t)
WHERE m.pinned IS NOT NULL AND m.position IS NOT NULL AND m.serial IS NOT NULL
WITH a, fact, h, m, t ORDER BY m.position DESC, m.serial DESC LIMIT 25
WITH *, coalesce(a.now - coalesce(m.since, a.origin), 0) AS ticks
WITH *, m.strength * a.decay ^ CASE a.clock WHEN 'wall' THEN ticks / 86400e6 ELSE ticks END AS decayed
RETURN h.name AS head, m.relation AS relation, t.name AS tail,
  CASE WHEN m.strength <= a.strength_floor THEN m.strength
       WHEN decayed < a.strength_floor THEN a.strength_floor
       ELSE decayed END AS strength,
  fact
