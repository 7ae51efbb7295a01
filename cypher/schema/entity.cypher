// One node for each head or tail of each agent. The key is a hash of both.
CREATE CONSTRAINT kgmem_entity IF NOT EXISTS FOR (n:KgmemEntity) REQUIRE n.key IS UNIQUE
