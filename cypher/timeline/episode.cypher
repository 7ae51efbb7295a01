// The triples of one episode: the edges of its chapter with an odd number of bounds up to it.
CYPHER replan=skip
MATCH (head)-[edge:HELD]->(tail)
USING INDEX SEEK edge:HELD(shelf, tail, until)
WHERE edge.shelf STARTS WITH $prefix AND edge.tail IS NOT NULL AND edge.until > $ordinal
WITH head, edge, tail
WHERE ($is_last OR size([bound IN edge.bounds WHERE bound <= $ordinal]) % 2 = 1)
RETURN collect([coalesce(head.term, head.name), edge.relation, coalesce(tail.term, tail.name)]) AS triples
