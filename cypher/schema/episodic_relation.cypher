// Recall by relation, in order of recency.
CREATE INDEX kgmem_episodic_relation IF NOT EXISTS FOR ()-[m:EPISODIC]-() ON (m.relation_key, m.position, m.serial)
