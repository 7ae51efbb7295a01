"""Worked cases of the rules. test_against_model.py covers their combinations."""

import copy
import pickle
import sqlite3

import pytest

import kgmem


def heads(view):
    return [held.head for held in view]


def test_recall_by_recency_by_strength_and_as_of(open_memory):
    memory = open_memory()
    memory.observe([("mug", "at", "sink"), ("Ann", "at", "kitchen")])
    memory.observe([("mug", "at", "sink"), ("Ann", "at", "garden")])
    memory.observe([("mug", "at", "desk")], qualifiers={"source": "camera 2"})
    latest, usual = memory.recall("mug", "at"), memory.recall("mug", "at", by="strength")
    assert (latest.tail, latest.qualifiers) == ("desk", {"timestamp": 3, "source": "camera 2"})
    assert (usual.tail, usual.strength, usual.timestamp, usual.current_time) == ("sink", 2, None, None)
    assert memory.recall("Ann", "at", at=1).tail == "kitchen"
    assert memory.recall(where={"strength": 2}) == usual
    assert latest in memory.episodic and latest not in memory.semantic
    assert memory.entities("N", limit=3) == ["Ann", "garden", "kitchen"]


def test_a_memory_is_immutable():
    memory = kgmem.open()
    memory.observe([("mug", "at", "sink")])
    with pytest.raises(AttributeError):
        memory.recall().tail = "desk"
    with pytest.raises(TypeError):
        memory.recall().qualifiers["source"] = "me"


def test_at_the_floor_the_order_of_writing_decides(open_memory):
    memory = open_memory(decay=0.8, strength_floor=1, semantic_capacity=2, policy="semantic")
    memory.remember(("once strong", "is", 1), kind="semantic", strength=5, time=1)
    memory.observe([("later", "is", 1)])
    assert heads(memory.semantic) == ["later", "once strong"]
    memory.observe([("newest", "is", 1)], time=50)
    assert [(held.head, held.strength) for held in memory.semantic] == [("later", 1), ("newest", 1)]


def test_strengths_that_are_equal_but_for_rounding_tie(open_memory):
    memory = open_memory(decay=0.9)
    for step, head in enumerate("abcdefgh"):
        memory.remember((head, "is", 1), kind="semantic", strength=0.9**step, time=step)
    assert heads(memory.semantic) == list("abcdefgh")


def test_pins_that_fill_the_store_refuse_the_whole_observation(open_memory):
    memory = open_memory(semantic_capacity=1)
    memory.remember(("home", "is", "dock"), kind="semantic", pinned=True)
    with pytest.raises(kgmem.InputError, match="pinned"):
        memory.observe([("home", "is", "dock"), ("mug", "at", "sink")])
    assert (memory.now, len(memory.episodic), len(memory.timeline), memory.recall().strength) == (
        None,
        0,
        0,
        1,
    )
    memory.remember(("home", "is", "dock"), kind="semantic", pinned=False)
    memory.observe([("mug", "at", "sink")])
    assert heads(memory.semantic) == ["mug"]


def test_a_policy_sees_the_whole_observation_and_what_was_filed_before(open_memory):
    seen = []

    def new_things_only(fact, memory):
        seen.append((fact.kind, fact.current_time, len(memory.short_term), len(memory.timeline)))
        return "forget" if memory.recall(fact.head) else "episodic"

    memory = open_memory(policy=new_things_only)
    memory.observe([("mug", "at", "sink"), ("mug", "is", "red"), ("Ann", "at", "sink")])
    assert seen == [("short_term", 1, 3, 1)] * 3
    assert [held.triple for held in memory.episodic] == [("mug", "at", "sink"), ("Ann", "at", "sink")]


@pytest.mark.parametrize("error", [RuntimeError, KeyboardInterrupt, StopIteration, sqlite3.OperationalError])
def test_a_policy_that_raises_undoes_its_observation_and_no_more(open_memory, error):
    def picky(fact, memory):
        memory.recall(fact.head)
        if fact.head == "bad":
            raise error
        return "both"

    memory = open_memory(policy=picky, episodic_capacity=1)
    with memory.batch():
        memory.observe([("first", "is", 1)])
        with pytest.raises(error):
            memory.observe([("second", "is", 1), ("bad", "is", 1)])
        assert heads(memory.episodic) == heads(memory.short_term) == ["first"]
    with pytest.raises(error):
        memory.observe([("second", "is", 1), ("bad", "is", 1)])
    assert (memory.now, heads(memory.semantic), len(memory.timeline)) == (1, ["first"], 1)
    assert memory.observe([("third", "is", 1)]) == 2


def test_generalize_need_not_handle_what_the_policy_keeps_from_it(open_memory):
    memory = open_memory(policy=lambda fact, memory: "episodic", generalize=str.lower)
    memory.observe([(kgmem.Blank("x"), "at", "desk")])
    assert len(memory.episodic) == 1


def test_a_loop_over_a_view_may_write(open_memory):
    memory = open_memory()
    memory.observe([(head, "is", 1) for head in "abc"])
    assert [memory.forget(held.head) for held in memory.episodic] == [3, 3, 3]
    assert not memory.semantic and len(memory.timeline) == 1


def test_large_groups_stay_in_order(open_memory):
    memory = open_memory(episodic_capacity=1500, semantic_capacity=1500, timeline=False)
    for step in range(1, 5):
        memory.observe([("sensor", "read", step * 1000 + number) for number in range(600)])
    assert memory.recall("sensor", "read", at=3).tail == 3599
    assert memory.recall_all("sensor", "read", since=2, at=2)[-1].tail == 2300
    assert next(iter(memory.semantic)).tail == 2300


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda memory: memory.recall(by="newest"), "by must be"),
        (lambda memory: memory.recall(by="strength", at=1), "no time"),
        (lambda memory: memory.recall(where={"current_time": 1}), "short_term"),
        (lambda memory: memory.recall(kgmem.Var("x")), "only in a cue"),
        (lambda memory: memory.recall_all(limit=-1), "limit must be"),
        (lambda memory: memory.remember(("a", "b", "c"), kind="short_term"), "kind must be"),
        (lambda memory: memory.remember(("a", "b", "c"), strength=0), "above 0"),
        (lambda memory: memory.remember(("a", "b", "c"), pinned="yes"), "True or False"),
        (lambda memory: memory.forget(), "clear"),
        (lambda memory: memory.erase(kgmem.Blank("x")), "forget"),
        (lambda memory: memory.configure(decay=0), "above 0"),
        (lambda memory: memory.configure(episodic_capacty=3), "episodic_capacity"),
        (lambda memory: memory.configure(exclude="clock"), "list of relations"),
        (lambda memory: memory.configure(policy="all"), "must be one of"),
        (lambda memory: kgmem.copy(memory, "other.kgmem"), "takes a memory"),
    ],
)
def test_bad_arguments_are_named(call, cause):
    with pytest.raises(kgmem.InputError, match=cause):
        call(kgmem.open())


def test_a_memory_in_process_can_be_copied_and_pickled():
    memory = kgmem.open(decay=0.5, generalize=str.lower, policy="semantic")
    memory.observe([("Mug", "at", "sink")])
    for twin in (copy.deepcopy(memory), pickle.loads(pickle.dumps(memory))):
        assert twin.settings == memory.settings
        twin.observe([("MUG", "at", "sink")])
        assert (twin.recall("Mug").strength, len(twin.timeline)) == (1.5, 2)
    assert (memory.recall("Mug").strength, len(memory.timeline)) == (1, 1)


def test_a_durable_memory_cannot_be_pickled(stores):
    with pytest.raises(kgmem.InputError, match=r"kgmem\.copy"):
        pickle.dumps(stores.open("file"))


@pytest.mark.parametrize("target_kind", ["process", "file", "neo4j"])
def test_a_copy_is_whole_and_goes_on_alike(open_memory, stores, target_kind):
    source, target = open_memory(decay=0.9, strength_floor=0.5, episodic_capacity=3), stores.open(target_kind)
    source.remember(("home", "is", "dock"), kind="semantic", pinned=True)
    for step in range(9):
        source.observe([("mug", "at", step % 4), (kgmem.Blank("b"), "is", step)], qualifiers={"n": step})
    kgmem.copy(source, target)
    with pytest.raises(kgmem.InputError, match="not empty"):
        kgmem.copy(source, target)
    for memory in (source, target):
        memory.observe([("mug", "at", 1)], time=9)
    assert (target.settings, target.now, len(target.timeline)) == (source.settings, 9, 9)
    for kind in ("short_term", "episodic", "semantic"):
        assert list(getattr(target, kind)) == list(getattr(source, kind))
