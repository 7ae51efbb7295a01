// Where the timeline stands. An agent with no episode has no row.
CYPHER replan=skip
MATCH (timeline:KgmemTimeline {agent: $agent})
USING INDEX SEEK timeline:KgmemTimeline(agent)
RETURN timeline {.first, .end, .last_tick, .chapters, .edges, .terms, .withheld} AS header
