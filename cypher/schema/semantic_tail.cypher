// Recall by tail, in order of strength.
CREATE INDEX kgmem_semantic_tail IF NOT EXISTS FOR ()-[m:SEMANTIC]-() ON (m.tail_key, m.position, m.serial)
