// Remove an agent's whole timeline.
CYPHER replan=skip
CALL () {
  MATCH (node:KgmemTerm {agent: $agent})
  USING INDEX SEEK node:KgmemTerm(agent, key)
  WHERE node.key IS NOT NULL
  RETURN node
  UNION ALL
  MATCH (node:KgmemEpisode {agent: $agent})
  USING INDEX SEEK node:KgmemEpisode(agent, ordinal)
  WHERE node.ordinal IS NOT NULL
  RETURN node
  UNION ALL
  MATCH (node:KgmemTimeline {agent: $agent})
  USING INDEX SEEK node:KgmemTimeline(agent)
  RETURN node
}
DETACH DELETE node
