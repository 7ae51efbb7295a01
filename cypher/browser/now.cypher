// What the agent holds now
// Its latest observation, its 50 latest episodic memories and its 50 strongest semantic ones.
WITH $agent AS agent
CALL (agent) {
  MATCH held = ()-[m:SHORT_TERM {agent: agent}]->()
  WHERE m.pinned IS NOT NULL AND m.position IS NOT NULL AND m.serial IS NOT NULL
  RETURN held LIMIT 50
  UNION ALL
  MATCH held = ()-[m:EPISODIC {agent: agent}]->()
  WHERE m.pinned IS NOT NULL AND m.position IS NOT NULL AND m.serial IS NOT NULL
  RETURN held ORDER BY m.position DESC, m.serial DESC LIMIT 50
  UNION ALL
  MATCH held = ()-[m:SEMANTIC {agent: agent}]->()
  WHERE m.pinned IS NOT NULL AND m.position IS NOT NULL AND m.serial IS NOT NULL
  RETURN held ORDER BY m.position DESC, m.serial DESC LIMIT 50
}
RETURN held
