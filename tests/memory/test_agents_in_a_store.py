"""Opening durable stores, and many agents in one."""

import subprocess
import sys
import uuid

import pytest

import kgmem

FACT = ("Pim", "likes", "tea")


@pytest.fixture(params=["file", "neo4j"])
def store_kind(request):
    return request.param


def test_agents_with_similar_names_never_see_each_other(open_memory, store):
    prefix = uuid.uuid4().hex
    names = [prefix + name for name in ("night-shift", "night_shift", "Night shift", "night*", "茶`'\n")]
    for name in names:
        open_memory(agent=name).observe([("I", "am", name)])
    for name in names:
        assert {held.tail for held in open_memory(agent=name).recall_all("I")} == {name}
    assert [name for name in kgmem.list_agents(store) if name.startswith(prefix)] == sorted(names)


def test_removing_from_one_agent_leaves_the_others(open_memory):
    ada = open_memory(decay=0.5)
    ada2 = open_memory(agent=ada.agent + "2", decay=0.9)
    ada2.observe([FACT])
    for remove in (lambda: ada.forget("Pim"), lambda: ada.erase("Pim"), ada.clear):
        ada.observe([FACT])
        remove()
        assert ada.recall() is None
    assert (ada.now, ada.settings.decay, len(ada.timeline)) == (None, 0.5, 0)
    assert (ada2.now, ada2.settings.decay, ada2.timeline.episode(1).triples) == (1, 0.9, (FACT,))
    assert len(ada2.recall_all("Pim")) == 2


def test_opening_never_changes_a_stored_setting(open_memory):
    memory = open_memory(episodic_capacity=5, exclude=["b", "a"], policy="episodic")
    memory.observe([FACT, ("Pim", "likes", "jam")])
    again = open_memory(agent=memory.agent, exclude={"a", "b"})
    assert (again.settings.episodic_capacity, again.settings.policy) == (5, "both")
    with pytest.raises(kgmem.InputError, match=r"configure\(episodic_capacity=1\)"):
        open_memory(agent=memory.agent, episodic_capacity=1)
    again.configure(episodic_capacity=1)
    assert ([held.tail for held in memory.episodic], memory.settings.episodic_capacity) == (["jam"], 1)


def test_a_reader_sees_later_commits_and_cannot_write(open_memory):
    name = open_memory().agent + "-new"
    reader = open_memory(agent=name, readonly=True)
    view = reader.episodic
    assert (reader.now, reader.recall(), len(reader.timeline)) == (None, None, 0)
    writer = open_memory(agent=name)
    with writer.batch():
        writer.observe([FACT])
        assert reader.recall() is None
    assert (len(view), reader.recall().triple, reader.now, len(reader.timeline)) == (1, FACT, 1, 1)
    with pytest.raises(kgmem.StoreError, match="read-only"):
        reader.observe([FACT])


def test_a_closed_memory_says_so(open_memory):
    with open_memory() as memory:
        memory.observe([FACT])
    memory.close()
    with pytest.raises(kgmem.StoreError, match="closed"):
        memory.recall()


@pytest.mark.parametrize("store", [5, "", ":memory:", "http://localhost:7474", "bolt://me:secret@localhost"])
def test_what_is_no_store_is_refused(store):
    with pytest.raises(kgmem.InputError) as refusal:
        kgmem.open(store)
    assert "secret" not in str(refusal.value)


def test_importing_kgmem_loads_nothing_heavy():
    heavy = {"torch", "gymnasium", "neo4j", "rdflib", "numpy", "typer"}
    code = f"import sys, kgmem; kgmem.open().observe([('a', 'b', 1)]); print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
