"""The folder that `kgmem reproduce` keeps its results in. The golden sample is never rewritten."""

import shutil
from pathlib import Path

import pytest

from kgmem import InputError
from kgmem.agents.experiments import Options, reproduce

GOLDEN = Path(__file__).parents[1] / "golden/experiment"


@pytest.fixture
def options(tmp_path):
    return Options(out=shutil.copytree(GOLDEN, tmp_path / "run"), quick=True)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.json")}


def test_a_released_folder_is_taken_up_with_all_its_results(options, capsys):
    (table,) = reproduce("eaters-actions", options)
    assert [row[2].mean for row in table.rows] == pytest.approx([63.5, 80.4, 50.7], abs=0.05)
    assert capsys.readouterr().err.count("Using 1 of 1 results") == 3
    assert contents(options.out / "jobs") == contents(GOLDEN / "jobs")


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        ('{"format": 2}', "format 2, from a later release. Upgrade"),
        ('{"format": "2"}', "other files"),
        ("[]", "other files"),
        ("{", "other files"),
    ],
)
def test_a_newer_or_foreign_folder_is_refused_and_left_as_it_is(options, label, cause):
    (options.out / "experiment.json").write_text(label)
    before = contents(options.out)
    with pytest.raises(InputError, match=cause):
        reproduce("eaters-actions", options)
    assert contents(options.out) == before
