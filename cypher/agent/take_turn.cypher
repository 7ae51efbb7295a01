// Waits for the agent's other writers, then reads what they left. The lock holds until the transaction ends.
MERGE (lock:KgmemLock {agent: $agent, purpose: 'turn'})
SET lock.holder = $token
WITH lock
OPTIONAL MATCH (a:KgmemAgent {name: $agent})
RETURN a.revision AS revision, a.format AS format, a.ledger AS ledger, a.unfinished AS unfinished
