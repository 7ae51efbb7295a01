// The agent's settings, clock and counts, and the number of its latest commit.
MATCH (a:KgmemAgent {name: $agent})
RETURN a.revision AS revision, a.format AS format, a.ledger AS ledger, a.unfinished AS unfinished
