import pytest

from kgmem.stores.neo4j.link import Link
from kgmem.stores.neo4j.timeline import layout


@pytest.fixture
def short_chapters(monkeypatch):
    monkeypatch.setattr(layout, "CHAPTER_EPISODES", 41)
    monkeypatch.setattr(layout, "BUSY_BOUNDS", 4)
    monkeypatch.setattr(layout, "UNION_EDGES", 2)
    monkeypatch.setattr(layout, "UNION_BOUNDS", 4)


@pytest.fixture
def statements(monkeypatch):
    """The name, parameters and rows of each of the timeline's statements, as they are run."""
    seen, read = [], Link.read

    def recording(link, name, /, **parameters):
        rows = read(link, name, **parameters)
        if name.startswith("timeline/"):
            seen.append((name, parameters | {"agent": link.agent}, rows))
        return rows

    monkeypatch.setattr(Link, "read", recording)
    return seen
