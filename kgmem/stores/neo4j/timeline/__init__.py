"""The timeline on Neo4j. docs/timeline-neo4j.md describes its graph and its search.

Statements take their lists inside one map, `$job`. Neo4j plans a statement anew for each combination of the
rough lengths of its list parameters, which takes far longer than running it, but does not look into a map.
"""

from kgmem.stores.neo4j.timeline.store import Neo4jTimeline

__all__ = ["Neo4jTimeline"]
