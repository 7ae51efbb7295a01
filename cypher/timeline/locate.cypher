// The ids of a cue's constants, as [key, id], and the ordinals of the episodes at some ticks.
CYPHER replan=skip
RETURN
  COLLECT {
    UNWIND $job.keys AS key
    MATCH (term:KgmemTerm {agent: $agent, key: key})
    USING INDEX SEEK term:KgmemTerm(agent, key)
    RETURN [key, term.id]
  } AS ids,
  COLLECT {
    UNWIND $job.ticks AS tick
    MATCH (episode:KgmemEpisode {agent: $agent, tick: tick})
    USING INDEX SEEK episode:KgmemEpisode(agent, tick)
    RETURN episode.ordinal
  } AS ordinals
