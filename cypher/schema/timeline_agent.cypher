// An agent's timeline node.
CREATE INDEX kgmem_timeline_agent IF NOT EXISTS FOR (timeline:KgmemTimeline) ON (timeline.agent)
