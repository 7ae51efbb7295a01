// One node for each agent is the lock by which its writers take turns.
CREATE CONSTRAINT kgmem_writer IF NOT EXISTS FOR (n:KgmemWriter) REQUIRE n.agent IS UNIQUE
