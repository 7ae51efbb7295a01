// Drop the episodes before an ordinal, the edges that held only in them, and the terms left with no edge.
// In each chapter the edges that end by its `until` go.
CALL () {
  MATCH (episode:KgmemEpisode {agent: $agent})
  USING INDEX episode:KgmemEpisode(agent, ordinal)
  WHERE episode.ordinal < $job.first
  DETACH DELETE episode
}
UNWIND $job.chapters AS chapter
WITH chapter.prefix AS prefix, chapter.until AS until
MATCH (head)-[edge:HELD]->(tail)
USING INDEX edge:HELD(shelf, tail, until)
WHERE edge.shelf STARTS WITH prefix AND edge.tail IS NOT NULL AND edge.until <= until
DELETE edge
WITH collect(head) + collect(tail) AS loosened
UNWIND loosened AS term
WITH DISTINCT term
WHERE NOT EXISTS { (term)-[:HELD]-() }
DETACH DELETE term
