// A chapter has ended. Where many busy edges share a relation and a head, or a tail, one of them gets their
// number, followed by the bounds of the episodes in which any of them holds.
CYPHER replan=skip
MATCH ()-[edge:HELD]->()
USING INDEX SEEK edge:HELD(shelf, tail, until)
WHERE edge.shelf STARTS WITH $prefix AND edge.tail IS NOT NULL AND edge.until IS NOT NULL
UNWIND [true, false] AS by_head
WITH edge.shelf AS shelf, by_head, CASE WHEN by_head THEN edge.head ELSE edge.tail END AS shared,
  collect(edge) AS edges
WHERE size(edges) >= $edges
WITH by_head, edges[0] AS keeper, [edge IN edges | edge.bounds] AS lists
WHERE reduce(sum = 0, bounds IN lists | sum + size(bounds)) >= $bounds
// With starts and stops sorted apart, there is a gap wherever a stop comes before the next start.
WITH by_head, keeper, size(lists) AS members,
  COLLECT {
    UNWIND lists AS bounds
    UNWIND range(0, size(bounds) - 1, 2) AS i
    RETURN bounds[i] AS start ORDER BY start
  } AS starts,
  COLLECT {
    UNWIND lists AS bounds
    UNWIND range(1, size(bounds), 2) AS i
    RETURN coalesce(bounds[i], $end) AS stop ORDER BY stop
  } AS stops
WITH by_head, keeper, [members, starts[0]] + COLLECT {
  UNWIND [i IN range(1, size(starts) - 1) WHERE stops[i - 1] < starts[i]] AS i
  UNWIND [stops[i - 1], starts[i]] AS bound
  RETURN bound
} + stops[-1] AS united
FOREACH (_ IN CASE WHEN by_head THEN [1] ELSE [] END | SET keeper.head_union = united)
FOREACH (_ IN CASE WHEN by_head THEN [] ELSE [1] END | SET keeper.tail_union = united)
