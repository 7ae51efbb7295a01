// Gives held semantic memories their new strength, and so their new place in the indexes.
UNWIND $rows AS row
MATCH ()-[m:SEMANTIC {memory_key: row[0]}]->() USING INDEX SEEK m:SEMANTIC(memory_key)
SET m.position = row[1], m.serial = row[2], m.qualifiers = row[3], m.pinned = row[4],
    m.strength = row[5], m.since = row[6]
