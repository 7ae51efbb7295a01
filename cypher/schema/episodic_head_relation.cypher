// Recall by head and relation, in order of recency.
CREATE INDEX kgmem_episodic_head_relation IF NOT EXISTS FOR ()-[m:EPISODIC]-() ON (m.head_key, m.relation_key, m.position, m.serial)
