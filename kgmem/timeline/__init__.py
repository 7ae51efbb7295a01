"""Episodes in order of time, and the search for the one most like a cue, by the rules of Soar's memory."""

from kgmem.timeline.results import Episode, Match
from kgmem.timeline.timeline import Timeline

__all__ = ["Episode", "Match", "Timeline"]
