// An episode's tick, and for each seek the codes of the ends of one edge that holds in it.
// A seek is [relation, head or 0, least tail, greatest tail].
CYPHER replan=skip
MATCH (episode:KgmemEpisode {agent: $agent, ordinal: $job.ordinal})
USING INDEX SEEK episode:KgmemEpisode(agent, ordinal)
RETURN episode.tick AS tick, COLLECT {
  UNWIND $job.seeks AS seek
  WITH $job.prefix + seek[0] AS shelf, seek[1] AS head, seek[2] AS least, seek[3] AS greatest,
    $job.ordinal AS ordinal
  CALL (shelf, head, least, greatest, ordinal) {
    CALL (shelf, head, least, greatest, ordinal) {
      MATCH (h)-[edge:HELD]->(t)
      USING INDEX SEEK edge:HELD(shelf, head, tail)
      WHERE edge.shelf = CASE WHEN head <> 0 THEN shelf END
        AND edge.head = head AND least <= edge.tail <= greatest AND edge.until > ordinal
      RETURN h, edge, t
      UNION ALL
      MATCH (h)-[edge:HELD]->(t)
      USING INDEX SEEK edge:HELD(shelf, tail, until)
      WHERE edge.shelf = CASE WHEN head = 0 THEN shelf END
        AND least <= edge.tail <= greatest AND edge.until > ordinal
      RETURN h, edge, t
    }
    WITH h, edge, t
    WHERE (head <> 0 AND least = greatest) OR size([bound IN edge.bounds WHERE bound <= ordinal]) % 2 = 1
    RETURN [coalesce(h.term, h.name), coalesce(t.term, t.name)] AS ends
    LIMIT 1
  }
  RETURN ends
} AS ends
