// The ticks of some episodes, as [ordinal, tick].
CYPHER replan=skip
UNWIND $job.ordinals AS ordinal
MATCH (episode:KgmemEpisode {agent: $agent, ordinal: ordinal})
USING INDEX SEEK episode:KgmemEpisode(agent, ordinal)
RETURN collect([ordinal, episode.tick]) AS ticks
