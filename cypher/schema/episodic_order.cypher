// An agent's episodic memories in order, the pinned ones apart.
CREATE INDEX kgmem_episodic_order IF NOT EXISTS FOR ()-[m:EPISODIC]-() ON (m.agent, m.pinned, m.position, m.serial)
