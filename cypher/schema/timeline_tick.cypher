// Episodes by time.
CREATE INDEX kgmem_timeline_tick IF NOT EXISTS FOR (episode:KgmemEpisode) ON (episode.agent, episode.tick)
