// Finds one short-term memory by the hash of its identity.
CREATE INDEX kgmem_short_term_key IF NOT EXISTS FOR ()-[m:SHORT_TERM]-() ON (m.memory_key)
