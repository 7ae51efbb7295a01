from datetime import UTC, date, datetime, timedelta, timezone

import pytest

import kgmem

FACT = ("kite", "at", "shed")
NOON = datetime(2024, 3, 1, 12, 0, 0, 123456, tzinfo=UTC)


def test_steps_start_at_one_and_remember_stays_at_now(open_memory):
    memory = open_memory()
    assert [memory.observe([FACT]), memory.observe([])] == [1, 2]
    memory.remember(("kite", "at", "attic"))
    assert (memory.now, memory.recall("kite").timestamp, memory.settings.clock) == (2, 2, "steps")
    fresh = open_memory()
    fresh.remember(FACT)
    assert fresh.now == 0


def test_remembering_the_past_leaves_now(open_memory):
    memory = open_memory()
    memory.observe([FACT], time=9)
    memory.remember(("kite", "at", "attic"), time=4)
    assert (memory.now, memory.recall("kite", "at").tail) == (9, "shed")
    assert memory.recall("kite", "at", at=5).tail == "attic"
    assert memory.recall("kite", "at", at=3) is None
    with pytest.raises(kgmem.InputError, match="remember"):
        memory.observe([FACT], time=8)


def test_observing_at_now_adds_to_the_observation(open_memory):
    memory = open_memory()
    memory.observe([FACT, FACT], time=2)
    memory.observe([FACT, FACT, ("wind", "is", "up")], time=2)
    assert [held.head for held in memory.short_term] == ["kite", "wind"]
    assert [held.strength for held in memory.semantic] == [1, 1]
    assert len(memory.episodic) == len(memory.timeline.episode(2).triples) == 2


def test_wall_times_come_back_in_utc(open_memory, store_kind):
    memory = open_memory()
    memory.observe([FACT], time=date(2024, 2, 29))
    memory.observe([FACT], time=NOON.astimezone(timezone(timedelta(hours=9))))
    memory.remember(FACT, time=datetime.min.replace(tzinfo=UTC))
    if store_kind != "process":
        memory = open_memory(agent=memory.agent)
    stamps = [held.timestamp for held in memory.episodic]
    assert stamps == [datetime(1, 1, 1, tzinfo=UTC), datetime(2024, 2, 29, tzinfo=UTC), NOON]
    assert all(type(stamp) is datetime and stamp.tzinfo is UTC for stamp in [*stamps, memory.now])
    assert memory.recall(at=date(2024, 3, 1)).timestamp == stamps[1]
    assert memory.recall(where={"timestamp": NOON}).timestamp == NOON


def test_the_wall_clock_only_moves_forward(open_memory):
    memory = open_memory(clock="wall")
    before = datetime.now(UTC)
    assert before <= memory.observe([FACT]) <= datetime.now(UTC)
    with pytest.raises(kgmem.InputError, match="future"):
        memory.remember(FACT, time=before + timedelta(days=1))
    ahead = memory.observe([FACT], time=before + timedelta(days=2))
    memory.remember(FACT, time=before + timedelta(days=1))
    assert memory.observe([]) == ahead + timedelta(microseconds=1)


@pytest.mark.parametrize(
    ("first", "time", "cause"),
    [
        (NOON, datetime(2024, 3, 2, 9), "Add a zone"),
        (NOON, 5, "wall clock"),
        (NOON, "2024-03-02", "wall clock"),
        (1, NOON, "counts steps"),
        (1, 2.0, "an int"),
        (1, True, "an int"),
        (1, 2**63, "64 bits"),
    ],
)
def test_a_time_of_the_wrong_sort_is_refused(open_memory, first, time, cause):
    memory = open_memory()
    memory.observe([FACT], time=first)
    for refused in (
        lambda: memory.observe([FACT], time=time),
        lambda: memory.remember(FACT, time=time),
        lambda: memory.recall(at=time),
        lambda: memory.recall(since=time),
        lambda: memory.forget("kite", time=time),
        lambda: memory.timeline.match([FACT], before=time),
    ):
        with pytest.raises(kgmem.InputError, match=cause):
            refused()
    assert (memory.now, len(memory.episodic)) == (first, 1)


def test_prior_knowledge_picks_no_clock_and_decays_from_the_first_time(open_memory):
    memory = open_memory(decay=0.5)
    memory.remember(FACT, kind="semantic", strength=8)
    assert (memory.now, memory.settings.clock) == (None, None)
    memory.observe([], time=NOON)
    assert memory.recall().strength == 8
    memory.observe([], time=NOON + timedelta(days=2, hours=12))
    assert memory.recall().strength == pytest.approx(8 * 0.5**2.5)


def test_strengths_keep_their_order_after_they_underflow(open_memory):
    memory = open_memory(decay=0.5)
    memory.remember(("strong", "is", 1), kind="semantic", strength=4, time=1_700_000_000_000)
    memory.remember(("weak", "is", 1), kind="semantic")
    memory.observe([], time=1_700_000_100_000)
    assert [(held.head, held.strength) for held in memory.semantic] == [("weak", 0), ("strong", 0)]
    memory.configure(decay=0.9)
    memory.remember(("strong", "is", 1), kind="semantic")
    assert memory.recall(by="strength").strength == 1


def test_strengths_keep_their_order_after_a_huge_jump_of_the_clock(open_memory):
    memory = open_memory(decay=0.5)
    memory.remember(("prior", "is", 1), kind="semantic")
    memory.observe([], time=0)
    for head, strength in (("strong", 1.05), ("weak", 1.0)):
        memory.remember((head, "is", 1), kind="semantic", strength=strength, time=1_700_000_000_000_000)
    assert [(held.head, held.strength) for held in memory.semantic] == [
        ("prior", 0),
        ("weak", 1),
        ("strong", 1.05),
    ]


def test_the_clock_can_change_only_while_now_is_none(open_memory):
    memory = open_memory(clock="steps")
    memory.configure(clock="wall")
    memory.observe([FACT])
    with pytest.raises(kgmem.InputError, match="clear"):
        memory.configure(clock="steps")
    memory.clear()
    memory.configure(clock="steps")
    assert memory.observe([FACT]) == 1
