// Deletes memories that were evicted, forgotten or replaced.
CALL () {
  UNWIND $short_term AS key
  MATCH ()-[m:SHORT_TERM {memory_key: key}]->() USING INDEX SEEK m:SHORT_TERM(memory_key)
  DELETE m
}
CALL () {
  UNWIND $episodic AS key
  MATCH ()-[m:EPISODIC {memory_key: key}]->() USING INDEX SEEK m:EPISODIC(memory_key)
  DELETE m
}
CALL () {
  UNWIND $semantic AS key
  MATCH ()-[m:SEMANTIC {memory_key: key}]->() USING INDEX SEEK m:SEMANTIC(memory_key)
  DELETE m
}
