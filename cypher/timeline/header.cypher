// Where the timeline stands. An agent with no episode has no row.
MATCH (timeline:KgmemTimeline {agent: $agent})
RETURN timeline {.first, .end, .last_tick, .chapters, .edges, .terms, .withheld} AS header
