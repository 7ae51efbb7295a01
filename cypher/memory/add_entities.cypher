// Makes the nodes that new memories will join. `term` is set only where `name` is not the whole truth.
UNWIND $entities AS row
MERGE (n:KgmemEntity {key: row[0]})
ON CREATE SET n.agent = $agent, n.name = row[1], n.term = row[2]
