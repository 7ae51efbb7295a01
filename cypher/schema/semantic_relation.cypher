// Recall by relation, in order of strength.
CREATE INDEX kgmem_semantic_relation IF NOT EXISTS FOR ()-[m:SEMANTIC]-() ON (m.relation_key, m.position, m.serial)
