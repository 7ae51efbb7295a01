// Recall by head, in order of recency.
CREATE INDEX kgmem_episodic_head IF NOT EXISTS FOR ()-[m:EPISODIC]-() ON (m.head_key, m.position, m.serial)
