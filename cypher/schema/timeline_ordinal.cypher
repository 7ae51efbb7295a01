// Episodes by their place in the timeline.
CREATE INDEX kgmem_timeline_ordinal IF NOT EXISTS
FOR (episode:KgmemEpisode) ON (episode.agent, episode.ordinal)
