"""Experiments written for release d64573e still give what that release gave.

tests/stored/d64573e has the experiments, and in output/ what the release wrote for them. Those files are never written
again. A later release may add fields, add columns at the end of a row, reword sentences, and skip more steps.
"""
import csv
import json
import re
import shutil
from pathlib import Path

import pytest

from support import ROOT, fabricheck

STORED = ROOT / "tests" / "stored" / "d64573e"
EXPERIMENTS = sorted(path.stem for path in STORED.glob("*.yaml") if path.stem != "swept")
SENTENCES = {"findings", "explanations", "warnings", "message"}

# The name of each stored file, and the command that printed it.
PRINTED = {
    **{f"{name}.{command}.{form}": [command, f"{name}.yaml", "--format", form]
       for name in EXPERIMENTS for command in ("size", "build", "run") for form in ("json", "csv")},
    **{f"swept.size.{form}": ["size", "swept.yaml", "--format", form] for form in ("json", "csv")},
    **{f"calibrate.{form}": ["calibrate", "nccl.log", "--format", form] for form in ("json", "csv")},
    **{f"{name}.{form}": ["export", f"{name}.yaml", "--as", form, "-o", "-"]
       for name in ("isolated-rails", "grid-valiant", "imported")
       for form in ("cables", "graphml", "dot", "ibnetdiscover", "slurm")},
}


@pytest.fixture(autouse=True)
def with_the_experiments(in_own_folder):
    shutil.copytree(STORED, ".", ignore=shutil.ignore_patterns("output"), dirs_exist_ok=True)


def assert_keeps(new, old, place):
    if isinstance(old, dict):
        assert set(old) <= set(new), place
        for key in old.keys() - SENTENCES - {"version"}:
            assert_keeps(new[key], old[key], f"{place}.{key}")
        assert all(isinstance(new[key], type(old[key])) for key in old.keys() & SENTENCES), place
    elif isinstance(old, list):
        assert len(new) == len(old), place
        for number, (mine, theirs) in enumerate(zip(new, old)):
            assert_keeps(mine, theirs, f"{place}[{number}]")
    elif place.endswith(".transfers_replayed") and old:
        assert 0 < new <= old, place
    elif isinstance(old, float):
        # An error that is only rounding has no digits to keep.
        assert new == pytest.approx(old, rel=1e-9, abs=1e-12 if place.endswith("error") else 1e-15), place
    else:
        assert new == old, place


def assert_keeps_table(new, name):
    def rows(text):
        return [{key: float(cell) if re.fullmatch(r"-?[\d.]+(e[-+]\d+)?", cell) else cell for key, cell in row.items()}
                for row in csv.DictReader(text.splitlines())]

    old = (STORED / "output" / name).read_text()
    assert (new.splitlines()[0] + ",").startswith(old.splitlines()[0] + ",")
    assert_keeps(rows(new), rows(old), name)


@pytest.mark.parametrize("name", PRINTED)
def test_what_a_command_prints(name):
    old = (STORED / "output" / name).read_text()
    engine = ["--set", "simulation.engine=simgrid"] if "simgrid" in old else []
    new = fabricheck(*PRINTED[name], *engine).stdout.replace(f"{Path.cwd()}/", "")
    if name.endswith(".json"):
        assert_keeps(json.loads(new), json.loads(old), name)
    elif name.endswith(".csv"):
        assert_keeps_table(new, name)
    else:
        assert new == old


def test_the_files_of_flows_and_links():
    fabricheck("run", "failed-cables.yaml", "--flows", "flows.csv", "--links", "links.csv")
    for name in ("flows.csv", "links.csv"):
        assert_keeps_table(Path(name).read_text(), name)


@pytest.mark.parametrize("is_begun", [False, True])
def test_a_sweep_from_the_start_or_from_the_half_that_the_release_ran(is_begun):
    if is_begun:
        shutil.copytree(STORED / "output" / "half-swept", "out")
    said = fabricheck("sweep", "swept.yaml", "--out", "out").stderr
    assert f"{9 if is_begun else 18} of the sweep's 18 points to run" in said
    for name in ("results.csv", "summary.csv"):
        assert_keeps_table((Path("out") / name).read_text(), name)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_a_stored_run_still_makes_a_report(name):
    fabricheck("report", STORED / "output" / f"{name}.run.json", "-o", "page.html")
    assert "<svg" in Path("page.html").read_text()
