// Finds one episodic memory by the hash of its identity.
CREATE INDEX kgmem_episodic_key IF NOT EXISTS FOR ()-[m:EPISODIC]-() ON (m.memory_key)
