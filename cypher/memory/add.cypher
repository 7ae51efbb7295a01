// Adds memories of every kind. Rows are lists, which cost half as much as maps to send.
CALL () {
  UNWIND $short_term AS row
  MATCH (h:KgmemEntity {key: row[1]}), (t:KgmemEntity {key: row[3]})
  CREATE (h)-[:SHORT_TERM {
    agent: $agent, memory_key: row[0], head_key: row[1], relation_key: row[2], tail_key: row[3],
    relation: row[4], position: row[5], serial: row[6], qualifiers: row[7], pinned: row[8],
    current_time: CASE WHEN $wall THEN datetime('1970-01-01T00:00:00Z') + duration({microseconds: row[5]}) ELSE row[5] END
  }]->(t)
}
CALL () {
  UNWIND $episodic AS row
  MATCH (h:KgmemEntity {key: row[1]}), (t:KgmemEntity {key: row[3]})
  CREATE (h)-[:EPISODIC {
    agent: $agent, memory_key: row[0], head_key: row[1], relation_key: row[2], tail_key: row[3],
    relation: row[4], position: row[5], serial: row[6], qualifiers: row[7], pinned: row[8],
    timestamp: CASE WHEN $wall THEN datetime('1970-01-01T00:00:00Z') + duration({microseconds: row[5]}) ELSE row[5] END
  }]->(t)
}
CALL () {
  UNWIND $semantic AS row
  MATCH (h:KgmemEntity {key: row[1]}), (t:KgmemEntity {key: row[3]})
  CREATE (h)-[:SEMANTIC {
    agent: $agent, memory_key: row[0], head_key: row[1], relation_key: row[2], tail_key: row[3],
    relation: row[4], position: row[5], serial: row[6], qualifiers: row[7], pinned: row[8],
    strength: row[9], since: row[10]
  }]->(t)
}
