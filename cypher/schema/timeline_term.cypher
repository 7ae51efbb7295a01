// The timeline's heads and tails, by a hash of their code.
CREATE INDEX kgmem_timeline_term IF NOT EXISTS FOR (term:KgmemTerm) ON (term.agent, term.key)
