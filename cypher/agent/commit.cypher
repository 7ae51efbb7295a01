// The last statement of every transaction that changes anything. No row comes back if another writer has
// committed meanwhile. The tokens let a writer whose connection died learn what happened.
MERGE (lock:KgmemLock {agent: $agent, purpose: 'commit'})
SET lock.holder = $token
MERGE (a:KgmemAgent {name: $agent})
SET a += $properties
WITH a WHERE coalesce(a.revision, 0) = $revision
SET a.revision = $revision + 1, a.commits = (coalesce(a.commits, []) + $token)[-$kept..]
RETURN a.revision AS revision
