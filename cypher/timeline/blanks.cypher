// The pool of blank nodes: a checkpoint, and the changes since.
CYPHER replan=skip
MATCH (timeline:KgmemTimeline {agent: $agent})
USING INDEX SEEK timeline:KgmemTimeline(agent)
RETURN timeline.pool AS pool, timeline.journal AS journal
