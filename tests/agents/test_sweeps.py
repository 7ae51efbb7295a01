import os
import sys
from pathlib import Path

import pytest

from kgmem import KgmemError
from kgmem.agents.experiments import Options, Stat, Table, print_tables, sweep
from kgmem.agents.experiments._learning import Rule, score_rule
from kgmem.agents.experiments._sweep import _private_head

JOBS = [(Rule("room", "episodic", capacity, 0), 2) for capacity in (64, 2, 16)]


@pytest.fixture
def ray_stays_here(tmp_path, monkeypatch):
    """With no cluster config at home, Ray asks cloud metadata services, even with its reports off."""
    (tmp_path / "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")


@pytest.mark.parametrize("where", [{}, {"jobs": 2}, {"ray": "local"}], ids=["here", "processes", "ray"])
def test_results_are_the_same_wherever_they_are_computed(where, tmp_path, ray_stays_here):
    results = sweep(score_rule, JOBS, Options(out=tmp_path, **where))
    assert results == [score_rule(*job) for job in JOBS]
    assert results[0] == 128


def test_a_local_head_is_kept_to_this_machine():
    """The fixture above only makes sure that no test depends on this."""
    before = dict(os.environ)
    with _private_head():
        assert Path("~/ray_bootstrap_config.yaml").expanduser().read_text() == "max_workers: 0\n"
        assert os.environ["RAY_USAGE_STATS_ENABLED"] == os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] == "0"
    assert os.environ == before


def test_a_stopped_sweep_keeps_what_it_finished(tmp_path):
    calls = []

    def square(number):
        calls.append(number)
        if calls == [1, 2]:
            raise KeyboardInterrupt
        return number**2

    with pytest.raises(KeyboardInterrupt):
        sweep(square, [(1,), (2,), (3,)], Options(out=tmp_path))
    assert sweep(square, [(1,), (2,), (3,)], Options(out=tmp_path)) == [1, 4, 9]
    assert calls == [1, 2, 2, 3]


def test_a_missing_ray_names_its_install_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(KgmemError, match=r"pip install 'kgmem\[ray\]'"):
        sweep(score_rule, JOBS, Options(out=tmp_path, ray="local"))


def test_tables_print_as_markdown(capsys):
    print_tables([Table("Title", ["a", "b"], [[Stat.of([10, 14]), None], [0.25, 3]])])
    assert capsys.readouterr().out.splitlines()[2:6] == [
        "| a          | b |",
        "| ---------- | - |",
        "| 12.0 ± 2.0 |   |",
        "| 0.25       | 3 |",
    ]
