// A chapter has ended: give each of its busy edges its episodes as words, which `sweep` then need not work
// out.
CYPHER replan=skip
MATCH ()-[edge:HELD]->()
USING INDEX SEEK edge:HELD(shelf, tail, until)
WHERE edge.shelf STARTS WITH $prefix AND edge.tail IS NOT NULL AND edge.until IS NOT NULL
WITH edge, edge.bounds AS bounds
WHERE size(bounds) >= $busy
CALL (bounds) {
  CALL (bounds) {
    UNWIND range(0, size(bounds) - 1, 2) AS i
    WITH bounds[i] - $chapter AS low, coalesce(bounds[i + 1], $end) - $chapter AS high
    UNWIND range(low / 18, (high - 1) / 18) AS slot
    RETURN slot, coalesce($ones[high - slot * 18], $ones[18])
      - CASE WHEN low > slot * 18 THEN $ones[low - slot * 18] ELSE 0 END AS word
    UNION ALL
    UNWIND range(0, ($end - 1 - $chapter) / 18) AS slot
    RETURN slot, 0 AS word
  }
  WITH slot, sum(word) AS word
  ORDER BY slot
  RETURN collect(word) AS words
}
SET edge.words = words
