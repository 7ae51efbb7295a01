// For a long read: waits out a commit in progress and holds back the next, but no short read.
MERGE (lock:KgmemLock {agent: $agent, purpose: 'commit'})
SET lock.holder = $token
WITH lock
OPTIONAL MATCH (a:KgmemAgent {name: $agent})
RETURN a.revision AS revision, a.format AS format, a.ledger AS ledger, a.unfinished AS unfinished,
       a.commits AS commits
