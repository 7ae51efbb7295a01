// The pool of blank nodes: a checkpoint, and the changes since.
MATCH (timeline:KgmemTimeline {agent: $agent})
RETURN timeline.pool AS pool, timeline.journal AS journal
