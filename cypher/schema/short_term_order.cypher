// An agent's short-term memories in order, the pinned ones apart.
CREATE INDEX kgmem_short_term_order IF NOT EXISTS FOR ()-[m:SHORT_TERM]-() ON (m.agent, m.pinned, m.position, m.serial)
