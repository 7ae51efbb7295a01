// Recall by tail, in order of recency.
CREATE INDEX kgmem_episodic_tail IF NOT EXISTS FOR ()-[m:EPISODIC]-() ON (m.tail_key, m.position, m.serial)
