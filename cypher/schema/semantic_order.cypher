// An agent's semantic memories in order, the pinned ones apart.
CREATE INDEX kgmem_semantic_order IF NOT EXISTS FOR ()-[m:SEMANTIC]-() ON (m.agent, m.pinned, m.position, m.serial)
