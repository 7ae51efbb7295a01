from datetime import UTC, datetime
from itertools import product

import pytest
import rdflib
from rdflib import RDF, Namespace, URIRef

import kgmem
from tests.formats.memories import fill

NAME, KG, Q = (Namespace(f"urn:kgmem:{part}") for part in ("name:", "", "qualifier:"))

pytestmark = pytest.mark.filterwarnings("ignore:Dataset.*deprecated")  # rdflib's calls to itself


def rows(memory, query):
    return [tuple(node.toPython() for node in row) for row in memory.rdf.query(query)]


def test_sparql_sees_each_write_at_once_with_its_qualifiers(open_memory):
    memory = open_memory(decay=0.5)
    assert isinstance(memory.rdf, rdflib.Dataset)
    assert not memory.rdf
    history = """SELECT ?place ?time ?source { ?m rdf:subject :mug ; rdf:object ?place ; kg:timestamp ?time .
        OPTIONAL { ?m q:source ?source } FILTER BOUND(?source) } ORDER BY ?time"""
    memory.observe([("mug", "at", "sink")], qualifiers={"source": "camera"})
    assert rows(memory, history) == [("urn:kgmem:name:sink", 1, "camera")]
    memory.observe([("mug", "at", "my desk")], qualifiers={"source": 2})
    assert rows(memory, history)[1:] == [("urn:kgmem:name:my%20desk", 2, 2)]
    assert rows(memory, "SELECT ?s { ?m rdf:object :sink ; kg:strength ?s }") == [(0.5,)]
    assert rows(memory, "SELECT (COUNT(*) AS ?n) { :mug :at ?place }") == [(2,)]
    graphs = rows(memory, "SELECT ?g { GRAPH ?g { :mug :at :sink } } ORDER BY ?g")
    assert graphs == [("urn:kgmem:episodic",), ("urn:kgmem:semantic",)]
    memory.forget(tail="sink")
    assert (NAME.mug, NAME.at, NAME.sink) not in memory.rdf
    assert memory.rdf


def test_wall_clock_times_are_date_times(open_memory):
    memory, noon = open_memory(), datetime(2024, 3, 1, 12, tzinfo=UTC)
    memory.observe([("mug", "at", "sink")], time=noon)
    query = 'SELECT ?t { ?m kg:timestamp "2024-03-01T12:00:00Z"^^xsd:dateTime ; kg:timestamp ?t }'
    assert rows(memory, query) == [(noon,)]


def test_every_pattern_gives_what_a_plain_graph_gives(open_memory):
    memory = open_memory()
    memory.observe([("mug", "at", "sink"), ("mug", "is", 1), ("x" * 300, "at", kgmem.Blank("a b"))])
    memory.observe([("mug", "at", "sink"), ("sink", str(RDF.subject), "mug")], qualifiers={"n": 1, "s": "1"})
    memory.remember(("mug", "at", "sink"), pinned=True, qualifiers={"n": True})
    for mirror in (memory.rdf, memory.rdf.graph(KG.episodic)):
        listed = list(mirror.triples((None, None, None)))
        plain = rdflib.Graph()
        plain += listed
        assert len(mirror) == len(plain) == len(listed)
        for pattern in {each for triple in listed for each in product(*((node, None) for node in triple))}:
            assert sorted(mirror.triples(pattern)) == sorted(plain.triples(pattern)), pattern


def test_each_awkward_term_has_its_own_node_that_leads_back():
    memory = fill(kgmem.open())
    semantic = memory.rdf.graph(KG.semantic)
    tails = list(semantic.objects(NAME.mug, NAME["is"]))
    assert len(set(tails)) == len(memory.recall_all("mug", "is", by="strength"))
    assert all(len(list(semantic.triples((NAME.mug, None, tail)))) >= 1 for tail in tails)
    statements = set(semantic.subjects(KG.strength))
    assert len(statements) == len(memory.semantic)
    assert all(semantic.value(each, RDF.object) is not None for each in statements)


@pytest.mark.parametrize(
    "pattern",
    [
        (URIRef("mug"), None, None),
        (URIRef(""), None, None),
        (rdflib.Literal("mug"), None, None),
        (None, rdflib.BNode(), None),
        (None, None, rdflib.Literal("sink")),
        (None, KG.timestamp, rdflib.Literal("soon")),
        (None, KG.timestamp, rdflib.Literal(datetime(2024, 3, 1, tzinfo=UTC))),
        (None, Q.strength, rdflib.Literal(1)),
        (URIRef("urn:kgmem:id:episodic.mug.at.sink." + "9" * 19), None, None),
        (NAME.mug, NAME.at, rdflib.Literal("1", datatype=rdflib.XSD.integer)),
    ],
)
def test_what_cannot_be_there_is_not_found(open_memory, pattern):
    memory = open_memory()
    memory.observe([("mug", "at", "sink")])
    assert list(memory.rdf.triples(pattern)) == []


def test_property_paths_and_quads():
    memory = kgmem.open(policy="semantic")
    memory.observe([("mug", "in", "box"), ("box", "in", "attic")])
    assert len(rows(memory, "SELECT ?x { :mug :in+ ?x }")) == 2
    assert {quad[3] for quad in memory.rdf.quads((NAME.mug, None, None, None))} == {
        KG.short_term,
        KG.semantic,
    }
    assert (NAME.mug, NAME["in"], NAME.box, KG.semantic) in memory.rdf
    assert (NAME.mug, NAME["in"], NAME.box, KG.episodic) not in memory.rdf


def test_a_bound_pattern_reads_only_its_own_records(monkeypatch):
    memory = kgmem.open(timeline=False)
    memory.observe([(f"thing {number}", "at", f"place {number}") for number in range(200)])
    shelf_type, sizes = type(memory._session.store.semantic), []
    find = shelf_type.find

    def counting(*args):
        found = find(*args)
        sizes.append(len(found))
        return found

    monkeypatch.setattr(shelf_type, "find", counting)
    query = "SELECT ?s { ?thing :at :place%207 . ?m rdf:subject ?thing . ?m kg:strength ?s }"
    assert rows(memory, query) == [(1.0,)]
    assert max(sizes) == 1


@pytest.mark.parametrize(
    "write",
    [
        lambda rdf: rdf.add((NAME.a, NAME.b, NAME.c)),
        lambda rdf: rdf.addN([(NAME.a, NAME.b, NAME.c, KG.semantic)]),
        lambda rdf: rdf.remove((None, None, None)),
        lambda rdf: rdf.graph(KG.semantic).add((NAME.a, NAME.b, NAME.c)),
        lambda rdf: rdf.remove_graph(KG.semantic),
        lambda rdf: rdf.update("DELETE WHERE { ?s ?p ?o }"),
        lambda rdf: rdf.parse(data="<a:a> <a:b> <a:c> .", format="turtle"),
    ],
)
def test_writing_raises(write):
    memory = kgmem.open()
    memory.observe([("mug", "at", "sink")])
    before = set(memory.rdf)
    with pytest.raises(kgmem.KgmemError, match="read-only"):
        write(memory.rdf)
    assert set(memory.rdf) == before
