// The first episode at or after a tick.
CYPHER replan=skip
MATCH (episode:KgmemEpisode {agent: $agent})
USING INDEX SEEK episode:KgmemEpisode(agent, tick)
WHERE episode.tick >= $tick
WITH episode ORDER BY episode.agent, episode.tick LIMIT 1
RETURN episode.ordinal AS ordinal, episode.tick AS tick
