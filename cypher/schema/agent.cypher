// One node holds each agent's ledger and revision.
CREATE CONSTRAINT kgmem_agent IF NOT EXISTS FOR (n:KgmemAgent) REQUIRE n.name IS UNIQUE
