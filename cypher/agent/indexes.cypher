// Which of kgmem's indexes exist, and whether they are ready.
SHOW INDEXES YIELD name, state
WHERE name STARTS WITH 'kgmem_'
RETURN name, state
