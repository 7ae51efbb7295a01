"""The timeline on Neo4j. docs/timeline-neo4j.md describes its graph and its search.

Planning one of these statements takes far longer than running it, so each is planned once. Hints fix its
indexes, and `replan=skip` keeps the plan as the graph grows. Its lists come inside one map, `$job`, because
Neo4j keeps a plan for each combination of the rough lengths of list parameters.
"""

from kgmem.stores.neo4j.timeline.store import Neo4jTimeline

__all__ = ["Neo4jTimeline"]
