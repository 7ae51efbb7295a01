// Waits for the agent's other writers, then reads what they left. The lock holds until the transaction ends.
MERGE (w:KgmemWriter {agent: $agent})
SET w.turn = $token
WITH w
OPTIONAL MATCH (a:KgmemAgent {name: $agent})
RETURN a.revision AS revision, a.format AS format, a.ledger AS ledger, a.commits AS commits
