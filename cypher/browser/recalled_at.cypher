// Memory as of a time
// The latest tail of each head and relation. The time is a step, or text such as '2024-03-01T09:00Z'.
WITH $agent AS agent, $time AS time
MATCH (a:KgmemAgent {name: agent})
WITH agent, CASE a.clock WHEN 'wall' THEN datetime(time) ELSE time END AS time
MATCH fact = (h)-[m:EPISODIC {agent: agent}]->(t)
WHERE m.pinned IS NOT NULL AND m.position IS NOT NULL AND m.serial IS NOT NULL AND m.timestamp <= time
WITH * ORDER BY m.position DESC, m.serial DESC
WITH h, m.relation AS relation, collect({m: m, t: t, fact: fact})[0] AS latest
RETURN h.name AS head, relation, latest.t.name AS tail, latest.m.timestamp AS seen, latest.fact AS fact
ORDER BY latest.m.position DESC, latest.m.serial DESC LIMIT 100
