"""The tutorial works as it is written, and the output and numbers that it shows are the program's."""
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from support import PROGRAM, ROOT, answer, fabricheck, parse_csv
from test_manual import assert_excerpt, blocks_in

PAGE = ROOT / "docs" / "tutorial.md"
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", PAGE.read_text(), re.MULTILINE | re.DOTALL)
# Each block of commands or of Python, with the output that the page shows right after it, if any.
STEPS = [(language, code, after[1] if after[0] == "text" else "")
         for (language, code), after in zip(BLOCKS, [*BLOCKS[1:], ("", "")])
         if language == "python" or code.startswith("fabricheck ")]
COMMANDS = [(code, shown) for language, code, shown in STEPS if language == "sh"]


@pytest.fixture(autouse=True)
def experiments(in_own_folder):
    for block in blocks_in(PAGE, "yaml"):
        Path(re.match(r"# (\S+\.yaml)\n", block)[1]).write_text(block)


def output_of(commands):
    return "".join(fabricheck(*shlex.split(line)[1:]).stdout for line in commands.splitlines())


def test_every_output_follows_a_step_that_is_run():
    assert [shown for _, _, shown in STEPS if shown] == blocks_in(PAGE, "text")


@pytest.mark.parametrize("commands, shown", COMMANDS, ids=[code.splitlines()[0] for code, _ in COMMANDS])
def test_a_command_prints_what_the_page_shows(commands, shown):
    assert_excerpt(shown, output_of(commands))


def test_the_far_partner_first_takes_three_times_as_long():
    near, far = answer("run", "far-first.yaml")["results"]
    assert far["model_s"] == pytest.approx(near["model_s"])
    assert round(far["simulated_s"] / near["simulated_s"]) == 3


def test_the_claim_holds_over_the_sweep_and_is_drawn():
    output_of(next(code for code, _ in COMMANDS if code.startswith("fabricheck sweep")))
    rows = [row for row in parse_csv(Path("scaling/results.csv").read_text()) if row["algorithm"] == "rabenseifner"]
    assert len(rows) == 50 and all(abs(float(row["claim_collisions_error"])) <= 0.05 for row in rows)
    assert 'id="scaling"' in Path("scaling.html").read_text()


def test_python_finds_and_draws_the_cheapest_fabric():
    steps = [(code, shown) for language, code, shown in STEPS if language == "python"]
    Path("bin").mkdir()
    Path("bin/fabricheck").symlink_to(PROGRAM)
    environment = {**os.environ, "PATH": str(Path("bin").resolve()), "PYTHONPATH": str(ROOT / "python")}
    environment.pop("FABRICHECK", None)  # as on the page, the program is found on the PATH
    done = subprocess.run([sys.executable, "-B", "-c", "".join(code for code, _ in steps)], env=environment,
                          capture_output=True, text=True, timeout=550)
    assert done.returncode == 0, done.stderr
    assert_excerpt("".join(shown for _, shown in steps), done.stdout)
    assert "fat-tree 3:1" in Path("cheapest.svg").read_text()
