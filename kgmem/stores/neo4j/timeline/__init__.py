"""The timeline on Neo4j. docs/timeline-neo4j.md describes its graph and its search."""

from kgmem.stores.neo4j.timeline.store import Neo4jTimeline

__all__ = ["Neo4jTimeline"]
