// One entity's history
// The latest episodic memories in which the name is head or tail.
WITH $agent AS agent, $name AS name
MATCH (entity:KgmemEntity {agent: agent, name: name})-[m:EPISODIC]-()
WHERE entity.key IS NOT NULL
WITH DISTINCT m ORDER BY m.position DESC, m.serial DESC LIMIT 100
WITH m, startNode(m) AS h, endNode(m) AS t
RETURN m.timestamp AS time, h.name AS head, m.relation AS relation, t.name AS tail, [h, m, t] AS fact
