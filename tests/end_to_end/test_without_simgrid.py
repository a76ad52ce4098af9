"""A build without SimGrid refuses the engines that need it, before any work."""
from pathlib import Path

import pytest

from support import NO_SIMGRID, answer, arguments_for, has_simgrid, invoke, one_switch, run_program

pytestmark = pytest.mark.skipif(has_simgrid(), reason="this build has SimGrid")
each_refused_engine = pytest.mark.parametrize("refused", ["simgrid", "both"])

RING = {**one_switch(4), "job": {"algorithms": ["ring"], "sizes": ["4MB"]}}


def assert_refuses(command, experiment, *options):
    done = run_program(command, *arguments_for(experiment), *options)
    assert done.returncode == 2, done.stderr
    for words in (f"simulation.engine: {NO_SIMGRID}", "--set simulation.engine=flow", "install SimGrid"):
        assert words in done.stderr
    assert [path.name for path in Path().iterdir()] == ["experiment.yaml"]
    return done


@each_refused_engine
def test_run_refuses_at_the_line_of_the_key(refused):
    done = assert_refuses("run", {"simulation": {"engine": refused}, **RING}, "--flows", "flows.csv")
    assert "experiment.yaml:2: simulation.engine" in done.stderr
    assert done.stdout == ""


@each_refused_engine
@pytest.mark.parametrize("options", [["--dry-run"], ["--out", "out"], ["--out", "out", "--slurm", "2"]], ids=" ".join)
def test_a_sweep_is_refused_if_any_point_needs_simgrid(refused, options):
    assert_refuses("sweep", {**RING, "sweep": {"simulation.engine": ["flow", refused]}}, *options)


@each_refused_engine
def test_commands_that_replay_nothing_take_any_engine(refused):
    experiment = {**RING, "simulation": {"engine": refused}}
    assert answer("size", experiment)["closed_form"]["switches"] == 1
    assert answer("build", experiment)["graph"]["switches"] == 1
    invoke("export", experiment, options=["--as", "simgrid", "-o", "platform"])
    assert Path("platform/platform.xml").read_text().count("<host ") == 4
