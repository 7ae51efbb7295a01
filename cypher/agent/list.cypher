// The names of the database's agents.
MATCH (a:KgmemAgent)
RETURN a.name AS name
