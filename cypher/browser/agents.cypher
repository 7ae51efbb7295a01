// Agents in this database
MATCH (a:KgmemAgent)
RETURN a.name AS agent, a.clock AS clock,
  CASE WHEN a.clock = 'wall' AND a.now IS NOT NULL THEN datetime({epochMillis: a.now / 1000}) ELSE a.now END AS now
ORDER BY agent
