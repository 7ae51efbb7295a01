// Those of the given semantic memories that are held.
UNWIND $keys AS key
MATCH (h)-[m:SEMANTIC {memory_key: key}]->(t) USING INDEX SEEK m:SEMANTIC(memory_key)
RETURN [m.position, m.serial, coalesce(h.term, h.name), m.relation, coalesce(t.term, t.name), m.qualifiers, m.pinned, m.strength, m.since] AS record
