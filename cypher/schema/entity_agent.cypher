// All of one agent's entities.
CREATE INDEX kgmem_entity_agent IF NOT EXISTS FOR (n:KgmemEntity) ON (n.agent)
