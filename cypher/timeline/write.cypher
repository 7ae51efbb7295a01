// Store buffered episodes, and count the edges that the last chapter has been given.
// A term is [key, id, name, code]. An edge is [place in shelves, head's key, tail's key, further bounds].
CYPHER replan=skip
MERGE (timeline:KgmemTimeline {agent: $agent})
SET timeline += $job.header
WITH timeline
CALL () {
  UNWIND $job.episodes AS row
  CREATE (:KgmemEpisode {agent: $agent, ordinal: row[0], tick: row[1], chapter: row[2]})
}
CALL () {
  UNWIND $job.terms AS row
  OPTIONAL MATCH (term:KgmemTerm {agent: $agent, key: row[0]})
  USING INDEX SEEK term:KgmemTerm(agent, key)
  WITH row WHERE term IS NULL
  CREATE (:KgmemTerm {agent: $agent, key: row[0], id: row[1], name: row[2], term: row[3]})
}
CALL () {
  UNWIND $job.edges AS row
  MATCH (head:KgmemTerm {agent: $agent, key: row[1]})
  USING INDEX SEEK head:KgmemTerm(agent, key)
  MATCH (tail:KgmemTerm {agent: $agent, key: row[2]})
  USING INDEX SEEK tail:KgmemTerm(agent, key)
  WITH head, tail, head.id AS head_id, tail.id AS tail_id, $job.shelves[row[0]] AS shelf, row[3] AS more
  OPTIONAL MATCH ()-[edge:HELD {shelf: shelf.stored_key, head: head_id, tail: tail_id}]->()
  USING INDEX SEEK edge:HELD(shelf, head, tail)
  // A bound that repeats the last one takes it back.
  WITH head, tail, head_id, tail_id, shelf, edge, CASE
    WHEN edge.bounds[-1] = more[0] THEN edge.bounds[..-1] + more[1..]
    ELSE coalesce(edge.bounds, []) + more
  END AS bounds
  WITH *, CASE WHEN size(bounds) % 2 = 1 THEN $job.open ELSE coalesce(bounds[-1], 0) END AS until
  SET edge.bounds = bounds, edge.until = until
  WITH * WHERE edge IS NULL
  CREATE (head)-[:HELD {
    relation: shelf.relation, chapter: shelf.chapter, bounds: bounds,
    shelf: shelf.key, head: head_id, tail: tail_id, until: until
  }]->(tail)
  RETURN count(CASE WHEN shelf.chapter = $job.last_chapter THEN 1 END) AS gained
}
SET timeline.edges = $job.header.edges + gained
RETURN timeline.edges AS edges
