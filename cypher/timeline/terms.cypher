// The codes that start with some text, among the timeline's terms.
CYPHER replan=skip
MATCH (node:KgmemTerm {agent: $agent})
USING INDEX SEEK node:KgmemTerm(agent, key)
WHERE node.key IS NOT NULL AND coalesce(node.term, node.name) STARTS WITH $start
RETURN coalesce(node.term, node.name) AS term
