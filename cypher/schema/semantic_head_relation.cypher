// Recall by head and relation, in order of strength.
CREATE INDEX kgmem_semantic_head_relation IF NOT EXISTS FOR ()-[m:SEMANTIC]-() ON (m.head_key, m.relation_key, m.position, m.serial)
