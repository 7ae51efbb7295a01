// Every head and tail of the agent's memories.
MATCH (n:KgmemEntity {agent: $agent})
WHERE EXISTS { (n)-[:SHORT_TERM|EPISODIC|SEMANTIC]-() }
RETURN coalesce(n.term, n.name) AS term
