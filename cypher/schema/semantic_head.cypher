// Recall by head, in order of strength.
CREATE INDEX kgmem_semantic_head IF NOT EXISTS FOR ()-[m:SEMANTIC]-() ON (m.head_key, m.position, m.serial)
