// Recall by relation and tail, in order of recency.
CREATE INDEX kgmem_episodic_relation_tail IF NOT EXISTS FOR ()-[m:EPISODIC]-() ON (m.relation_key, m.tail_key, m.position, m.serial)
