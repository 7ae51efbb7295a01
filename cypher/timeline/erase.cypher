// Remove a term with all its edges, and the terms left with no edge.
// Unions that counted those edges no longer have their number of edges, which puts them out of use.
CYPHER replan=skip
MATCH (erased:KgmemTerm {agent: $agent, key: $key})
USING INDEX SEEK erased:KgmemTerm(agent, key)
WITH erased,
  COLLECT { MATCH (erased)-[:HELD]-(term) WHERE term <> erased RETURN DISTINCT term } AS loosened
DETACH DELETE erased
WITH loosened
UNWIND loosened AS term
WITH term
WHERE NOT EXISTS { (term)-[:HELD]-() }
DETACH DELETE term
