// The pool of blank nodes: a checkpoint, and the changes since.
CYPHER replan=skip
MATCH (timeline:KgmemTimeline {agent: $agent})
USING INDEX timeline:KgmemTimeline(agent)
RETURN timeline.pool AS pool, timeline.journal AS journal
