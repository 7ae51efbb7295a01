// Recall by relation and tail, in order of strength.
CREATE INDEX kgmem_semantic_relation_tail IF NOT EXISTS FOR ()-[m:SEMANTIC]-() ON (m.relation_key, m.tail_key, m.position, m.serial)
