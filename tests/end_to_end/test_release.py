"""What release d64573e stored still opens: a result, and a sweep that it ran half of.

results.csv and summary.csv are what that release wrote for the whole sweep. These files are never written again.
"""
import csv
import re
import shutil
from pathlib import Path

import pytest

from support import ROOT, fabricheck

STORED = ROOT / "tests" / "stored" / "d64573e"


def rows_of(path):
    with open(path, newline="") as file:
        return [{key: float(cell) if re.fullmatch(r"-?[\d.]+(e[-+]\d+)?", cell) else cell for key, cell in row.items()
                 if key not in ("message", "transfers_replayed")} for row in csv.DictReader(file)]


@pytest.mark.parametrize("is_begun", [False, True])
def test_a_sweep_from_the_start_or_from_the_half_that_the_release_ran(is_begun):
    shutil.copy(STORED / "swept.yaml", ".")
    if is_begun:
        shutil.copytree(STORED / "half-swept", "out")
    said = fabricheck("sweep", "swept.yaml", "--out", "out").stderr
    assert f"{9 if is_begun else 18} of the sweep's 18 points to run" in said
    for name in ("results.csv", "summary.csv"):
        for new, old in zip(rows_of(Path("out") / name), rows_of(STORED / name), strict=True):
            assert {key: new[key] for key in old} == pytest.approx(old, rel=1e-9, abs=1e-12)


def test_a_stored_run_still_makes_a_report():
    fabricheck("report", STORED / "run.json", "-o", "page.html")
    assert "<svg" in Path("page.html").read_text()
