// Those of the given short-term memories that are held.
UNWIND $keys AS key
MATCH (h)-[m:SHORT_TERM {memory_key: key}]->(t) USING INDEX SEEK m:SHORT_TERM(memory_key)
RETURN [m.position, m.serial, coalesce(h.term, h.name), m.relation, coalesce(t.term, t.name), m.qualifiers, m.pinned] AS record
