// For each the edges that hold somewhere in a window, as [head, tail, whether it holds throughout]. A merged
// end comes back as 0. A pattern with too many gets null. A seek is [head or 0, least tail, greatest tail].
CYPHER replan=skip
UNWIND $job.patterns AS pattern
CALL (pattern) {
  UNWIND $job.pieces AS piece
  WITH piece, piece.prefix + pattern.relation AS shelf
  UNWIND pattern.seeks AS seek
  WITH piece.low AS low, piece.high AS high,
    shelf, seek[0] AS head, seek[1] AS least, seek[2] AS greatest
  CALL (shelf, head, least, greatest, low) {
    MATCH ()-[edge:HELD]->()
    USING INDEX SEEK edge:HELD(shelf, head, tail)
    WHERE edge.shelf = CASE WHEN head <> 0 THEN shelf END
      AND edge.head = head AND least <= edge.tail <= greatest AND edge.until > low
    RETURN edge
    UNION ALL
    MATCH ()-[edge:HELD]->()
    USING INDEX SEEK edge:HELD(shelf, tail, until)
    WHERE edge.shelf = CASE WHEN head = 0 THEN shelf END
      AND least <= edge.tail <= greatest AND edge.until > low
    RETURN edge
  }
  WITH low, high, edge, edge.bounds AS bounds
  // How many bounds are past at `low`, by bisection if it is more than one.
  WITH high, edge, bounds, CASE
    WHEN bounds[0] > low THEN 0
    WHEN coalesce(bounds[1], high) > low THEN 1
    ELSE reduce(past = 0, step IN $job.steps |
      CASE WHEN bounds[past + step - 1] <= low THEN past + step ELSE past END)
  END AS past
  WITH edge, CASE WHEN bounds[past] < high THEN 0 WHEN past % 2 = 1 THEN 1 END AS steady
  WHERE steady IS NOT NULL AND (NOT pattern.blank_head OR edge.head < 0)
  WITH edge.head AS head, edge.tail AS tail, steady LIMIT $scan
  WITH head, tail, count(*) AS scanned, sum(steady) AS steady
  WITH CASE WHEN pattern.merge_heads THEN 0 ELSE head END AS head,
    CASE WHEN pattern.merge_tails THEN 0 ELSE tail END AS tail,
    sum(scanned) AS scanned, max(steady) AS steady
  WITH sum(scanned) AS scanned, collect([head, tail, steady = size($job.pieces)]) AS edges
  RETURN CASE WHEN scanned < $scan AND size(edges) <= $job.most THEN edges END AS edges
}
RETURN collect([pattern.number, edges]) AS found
