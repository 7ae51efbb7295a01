// Finds one semantic memory by the hash of its identity.
CREATE INDEX kgmem_semantic_key IF NOT EXISTS FOR ()-[m:SEMANTIC]-() ON (m.memory_key)
