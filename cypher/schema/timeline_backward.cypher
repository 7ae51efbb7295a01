// Edges by shelf, then by tail. `until` lets a scan pass over those that have ended without reading them.
CREATE INDEX kgmem_timeline_backward IF NOT EXISTS
FOR ()-[edge:HELD]-() ON (edge.shelf, edge.tail, edge.until)
