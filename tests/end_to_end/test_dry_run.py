"""--dry-run refuses what the run would refuse, and passes what it would run."""
import pytest

from support import fat_tree, invoke, one_switch, rails

JOB = {"job": {"algorithms": "ring", "sizes": "1MiB"}}
SPRAY = {"routing": {"policy": "spray"}}
SIMGRID = {"simulation": {"engine": "simgrid"}}


@pytest.mark.parametrize("experiment, status, cause", [
    pytest.param({**fat_tree(16, 8), **JOB, **SPRAY, **SIMGRID}, 2, "SimGrid cannot put a fraction of a flow",
                 marks=pytest.mark.simgrid),
    ({**rails(4, 2, spines="isolated"), **JOB}, 2, "the rails are isolated"),
    ({**fat_tree(16, 8), **JOB, "faults": [{"switch": "leaf1"}]}, 3, "no live path"),
])
def test_what_a_run_refuses(experiment, status, cause):
    assert cause in invoke("run", experiment, status=status).stderr
    assert cause in invoke("sweep", experiment, options=["--dry-run"], status=2).stderr


@pytest.mark.parametrize("experiment", [
    {**fat_tree(16, 8), **JOB, **SPRAY},
    {**one_switch(4), **JOB, **SPRAY, **SIMGRID},  # there is one path, so nothing is split
    {**fat_tree(16, 8), **JOB, "faults": [{"switch": "spine0"}]},
])
def test_what_a_run_accepts(experiment):
    invoke("run", experiment)
    assert "0 invalid" in invoke("sweep", experiment, options=["--dry-run"]).stdout
