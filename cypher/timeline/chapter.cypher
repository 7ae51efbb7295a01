// Every edge of a chapter with its bounds, for copying and checking. Searches never use it.
CYPHER replan=skip
MATCH (head)-[edge:HELD]->(tail)
USING INDEX SEEK edge:HELD(shelf, tail, until)
WHERE edge.shelf STARTS WITH $prefix AND edge.tail IS NOT NULL AND edge.until IS NOT NULL
WITH head, edge, tail, [coalesce(head.term, head.name), edge.relation, coalesce(tail.term, tail.name)] AS triple
RETURN collect(triple + [edge.bounds] + CASE
  WHEN $indexed THEN [
    edge.shelf, edge.until, edge.words, [edge.head, edge.tail] = [head.id, tail.id], head.key, tail.key,
    edge.head_union, edge.tail_union
  ]
  ELSE []
END) AS edges
