// The terms at which an edge of one pattern may meet an edge of another relation at the same time, or null if
// they are too many. Two busy edges are taken to meet. A seek is [head or 0, least tail, greatest tail].
CYPHER replan=skip
UNWIND $job.pieces AS piece
UNWIND $job.seeks AS seek
WITH piece.prefix + $job.relation AS shelf, piece.prefix + $job.other_relation AS other_shelf,
  piece.low AS low, piece.high AS high, seek[0] AS head, seek[1] AS least, seek[2] AS greatest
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
WITH other_shelf, low, high, edge, CASE WHEN $job.at_head THEN edge.head ELSE edge.tail END AS term
CALL (other_shelf, term, low) {
  MATCH ()-[other:HELD]->()
  USING INDEX SEEK other:HELD(shelf, head, tail)
  WHERE other.shelf = CASE WHEN $job.other_at_head THEN other_shelf END
    AND other.head = term AND other.tail IS NOT NULL
  RETURN other
  UNION ALL
  MATCH ()-[other:HELD]->()
  USING INDEX SEEK other:HELD(shelf, tail, until)
  WHERE other.shelf = CASE WHEN NOT $job.other_at_head THEN other_shelf END
    AND other.tail = term AND other.until > low
  RETURN other
}
WITH term, low, high, edge.bounds AS a, other.bounds AS b
WHERE size(a) * size(b) > 1024 OR any(i IN range(0, size(a) - 1, 2)
  WHERE a[i] < high AND coalesce(a[i + 1], high) > low AND any(j IN range(0, size(b) - 1, 2)
    WHERE b[j] < coalesce(a[i + 1], high) AND coalesce(b[j + 1], high) > a[i]))
WITH DISTINCT term LIMIT $most
WITH collect(term) AS terms
RETURN CASE WHEN size(terms) < $most THEN terms END AS terms
