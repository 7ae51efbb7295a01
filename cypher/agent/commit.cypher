// The last statement of every write. The tokens let a writer whose connection died learn what happened.
// The last line repeats the ledger, for queries in Browser.
MERGE (a:KgmemAgent {name: $agent})
SET a.revision = $revision, a.format = $format, a.ledger = $ledger,
    a.commits = (coalesce(a.commits, []) + $token)[-$kept..],
    a.clock = $clock, a.now = $now, a.origin = $origin, a.decay = $decay, a.strength_floor = $strength_floor
