// Store buffered episodes. An edge is [head, tail, bounds], with its ends as places in $job.terms.
// Returns how many edges the open chapter gained.
MERGE (timeline:KgmemTimeline {agent: $agent})
SET timeline += $job.header

FOREACH (run IN $job.episodes |
  FOREACH (i IN range(0, size(run.ticks) - 1) |
    CREATE (:KgmemEpisode {agent: $agent, ordinal: run.first + i, tick: run.ticks[i], chapter: run.chapter})))

WITH timeline
CALL () {
  UNWIND $job.terms AS row
  MERGE (term:KgmemTerm {agent: $agent, key: row[0]})
  ON CREATE SET term.id = row[1], term.name = row[2], term.term = row[3]
  RETURN collect(term) AS terms
}

// An edge of a stored chapter may be there already. A bound that repeats its last one takes that one back.
CALL (terms) {
  UNWIND $job.shelves AS shelf
  WITH terms, shelf WHERE shelf.stored
  UNWIND shelf.edges AS row
  WITH shelf, terms[row[0]] AS head, terms[row[1]] AS tail, row[2] AS more
  WITH shelf, head, tail, more, shelf.key AS key, head.id AS head_id, tail.id AS tail_id
  OPTIONAL MATCH ()-[edge:HELD {shelf: key, head: head_id, tail: tail_id}]->()
  USING INDEX edge:HELD(shelf, head, tail)
  WITH shelf, head, tail, edge, more, coalesce(edge.bounds, []) AS old
  WITH shelf, head, tail, edge, CASE WHEN old[-1] = more[0] THEN old[..-1] + more[1..] ELSE old + more END AS bounds
  WITH shelf, head, tail, edge, bounds, CASE WHEN size(bounds) % 2 = 1 THEN $open ELSE coalesce(bounds[-1], 0) END AS until
  FOREACH (_ IN CASE WHEN edge IS NULL AND until > $job.header.first THEN [1] ELSE [] END |
    CREATE (head)-[:HELD {
      relation: shelf.relation, chapter: shelf.chapter, bounds: bounds,
      shelf: shelf.key, head: head.id, tail: tail.id, until: until
    }]->(tail))
  SET edge.bounds = bounds, edge.until = until
  FOREACH (_ IN CASE WHEN until <= $job.header.first THEN [1] ELSE [] END | DELETE edge)
  RETURN count(CASE WHEN edge IS NULL THEN 1 END) AS gained,
    collect(CASE WHEN until <= $job.header.first THEN [head, tail] END) AS loosened
}

FOREACH (shelf IN [shelf IN $job.shelves WHERE NOT shelf.stored] |
  FOREACH (row IN shelf.edges |
    FOREACH (head IN [terms[row[0]]] |
      FOREACH (tail IN [terms[row[1]]] |
        CREATE (head)-[:HELD {
          relation: shelf.relation, chapter: shelf.chapter, bounds: row[2],
          shelf: shelf.key, head: head.id, tail: tail.id,
          until: CASE WHEN size(row[2]) % 2 = 1 THEN $open ELSE row[2][-1] END
        }]->(tail)))))

WITH timeline, gained, loosened
CALL (loosened) {
  UNWIND loosened AS ends
  UNWIND ends AS term
  WITH DISTINCT term
  WHERE NOT EXISTS { (term)-[:HELD]-() }
  DETACH DELETE term
}

SET timeline.edges = coalesce($job.edges, timeline.edges + gained)
RETURN timeline.edges AS edges
