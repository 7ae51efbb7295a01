"""What the server does for each call, counted in statements and db hits, which do not depend on timing."""

import pytest

from kgmem import cypher
from tests.neo4j_server import operators


def fact(number):
    return f"object {number // 2}", f"relation {number % 3}", f"room {number % 7}"


def spy(memory):
    """Notes each statement on its way to the real server."""
    link, sent = memory._store._link, []
    stream, begin = link.stream, link.begin

    def noting_stream(name, **parameters):
        sent.append((name, {**parameters, "agent": memory.agent}))
        return stream(name, **parameters)

    link.stream, link.begin = noting_stream, lambda: sent.append(("BEGIN", {})) or begin()
    return sent


def hits(session, name, parameters):
    with session.begin_transaction() as transaction:
        plan = transaction.run("PROFILE " + cypher.statement(name), parameters).consume().profile
        transaction.rollback()
    kinds = [operator["operatorType"] for operator in operators(plan)]
    assert not [kind for kind in kinds if "Scan" in kind or "Sort" in kind or "Top" in kind], (name, kinds)
    return sum(operator["dbHits"] for operator in operators(plan))


def test_recall_reinforcement_and_eviction_cost_the_same_at_any_size(stores, session):
    costs = []
    for size in (100, 3000):
        memory = stores.open("neo4j", timeline=False, episodic_capacity=size, semantic_capacity=size)
        memory.observe([fact(number) for number in range(size)])
        memory.observe([])
        sent = spy(memory)
        head, relation, tail = fact(50)
        for pattern in [
            (head, relation, None),
            (head, None, None),
            (None, relation, tail),
            (None, None, tail),
        ]:
            assert memory.recall(*pattern) and memory.recall(*pattern, by="strength")
        assert memory.recall(None, relation, at=1) and memory.recall() and memory.recall(by="strength")
        memory.remember(fact(50), kind="semantic")
        memory.remember(("new", "relation 0", "room 0"))
        statements = [(name, parameters) for name, parameters in sent if name.startswith("memory/")]
        costs.append([(name, hits(session, name, parameters)) for name, parameters in statements])
    names = {name for name, _ in costs[0]}
    assert {"memory/reinforce", "memory/episodic_first", "memory/semantic_first", "memory/remove"} <= names
    for (name, small), (same, large) in zip(*costs, strict=True):
        assert name == same and large <= small + 10, name


def test_a_recall_is_one_statement(stores):
    memory = stores.open("neo4j")
    memory.remember(fact(1), kind="semantic")
    sent = spy(memory)
    assert memory.recall(*fact(1)[:2]).kind == "semantic"
    assert len(sent) == 1


@pytest.mark.parametrize("settings", [{}, {"decay": 0.5, "strength_floor": 0.5, "semantic_capacity": 3}])
def test_an_observation_is_one_transaction_of_as_many_statements_at_any_size(stores, settings):
    names = []
    for size in (10, 300):
        memory = stores.open("neo4j", episodic_capacity=size, **({"semantic_capacity": size} | settings))
        memory.observe([fact(number) for number in range(size)])
        sent = spy(memory)
        memory.observe([fact(number) for number in range(size // 2, size + size // 2)])
        names.append([name for name, _ in sent])
    assert names[0] == names[1] and names[0].count("BEGIN") == 1


def test_evicted_entities_leave_no_node(stores, session):
    memory = stores.open("neo4j", episodic_capacity=2, semantic_capacity=2, timeline=False)
    for step in range(6):
        memory.observe([("robot", "met", f"visitor {step}")])
    names = session.run("MATCH (n:KgmemEntity {agent: $agent}) RETURN n.name", agent=memory.agent).value()
    assert sorted(names) == ["robot", "visitor 4", "visitor 5"]
