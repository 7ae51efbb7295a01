// Deletes those of the given entities that nothing touches any more.
UNWIND $keys AS key
MATCH (n:KgmemEntity {key: key})
WHERE COUNT { (n)--() } = 0
DELETE n
