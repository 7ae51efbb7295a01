// Edges by chapter and relation, which make up the shelf, then by head and tail.
CREATE INDEX kgmem_timeline_forward IF NOT EXISTS FOR ()-[edge:HELD]-() ON (edge.shelf, edge.head, edge.tail)
