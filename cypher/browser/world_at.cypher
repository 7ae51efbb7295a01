// The world at a time
// The timeline's last episode up to the time, which is a step, or text such as '2024-03-01T09:00Z'.
WITH $agent AS agent, $time AS time
MATCH (a:KgmemAgent {name: agent})
WITH agent, CASE a.clock
  WHEN 'wall' THEN datetime(time).epochSeconds * 1000000 + datetime(time).microsecond ELSE time END AS tick
MATCH (episode:KgmemEpisode {agent: agent}) WHERE episode.tick <= tick
WITH agent, episode ORDER BY episode.agent DESC, episode.tick DESC LIMIT 1
MATCH fact = (h:KgmemTerm {agent: agent})-[edge:HELD {chapter: episode.chapter}]->(t)
WHERE h.key IS NOT NULL AND size([bound IN edge.bounds WHERE bound <= episode.ordinal]) % 2 = 1
RETURN h.name AS head, edge.relation AS relation, t.name AS tail, fact
LIMIT 300
