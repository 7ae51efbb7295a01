// Each agent has two nodes that are only ever locked: one for a writer's turn, and one for committing.
CREATE CONSTRAINT kgmem_lock IF NOT EXISTS FOR (n:KgmemLock) REQUIRE (n.agent, n.purpose) IS UNIQUE
