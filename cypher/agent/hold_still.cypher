// For a short read: waits out a commit in progress, and holds back the next. It is always rolled back.
MATCH (a:KgmemAgent {name: $agent})
SET a.reader = $token
RETURN a.revision AS revision, a.format AS format, a.ledger AS ledger, a.unfinished AS unfinished
