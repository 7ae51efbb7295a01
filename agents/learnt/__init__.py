"""Agents that learn what to remember and where to walk. Networks need the `[agents]` extra."""
