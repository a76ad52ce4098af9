"""A long run says beforehand how much it must replay and what would shorten it, and then how long it has left."""
import contextlib
import os
import re
import signal
import subprocess

import pytest

from programs import goal
from support import FLOW, PROGRAM, STUDIES, arguments_for, fat_tree, invoke, rails

RING = ["job.algorithms=ring", "job.sizes=1GiB"]
ALL_TO_ALL = ["job.collective=all-to-all", "job.algorithms=pairwise", "job.sizes=1GiB"]
TWO_RINGS = STUDIES / "neighbour.yaml"
TINY_NEIGHBOUR = [FLOW, "job.algorithms=ring", "neighbours.0.size=8"]


@contextlib.contextmanager
def notes_of(experiment, *settings, options=()):
    """The lines that a run says. It is stopped afterwards, since it would take minutes or hours."""
    with subprocess.Popen([PROGRAM, "run", *arguments_for(experiment, settings), *options], stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        try:
            yield process.stderr
        finally:
            os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize("experiment, settings, options, words", [
    # 2 x 4,096 x 4,095, and then 2 x 32,768 x 32,767
    pytest.param(fat_tree(4096), [*RING, "simulation.fast_forward=false", "simulation.engine=simgrid"], [],
                 ["34 million", "simulation.engine=flow"], marks=pytest.mark.simgrid),
    (fat_tree(32768), [*RING, FLOW, "simulation.fast_forward=false"], [], ["2.1 billion", "fast_forward=true"]),
    (fat_tree(32768), [*RING, FLOW, "faults=[{rank: 3, delay: 1ms}]"], [], ["2.1 billion", "pacing=lockstep"]),
    (rails(2048, 8, scale_up={"bandwidth": "450GB/s"}), ["job.algorithms=multi-ring", "job.sizes=1GiB", FLOW],
     ["--links", "links.csv"], ["4.3 billion", "Without --links"]),
    (fat_tree(32768), [*ALL_TO_ALL, FLOW], [], ["pairwise at 1 GiB has about 1.1 billion transfers", "job.ranks"]),
    # The neighbour has 4 transfers in about 2 us, for 600 s of the job's bytes or of its delay.
    (TWO_RINGS, [*TINY_NEIGHBOUR, "job.sizes=30TB"], [], ["1.2 billion", "a larger neighbours.0.size"]),
    (TWO_RINGS, [*TINY_NEIGHBOUR, "faults=[{rank: 1, delay: 600s}]"], [], ["1.2 billion", "late ranks"]),
    # The formula gives this job 0.6 s, but its slow cable makes that 600 s.
    (TWO_RINGS, [*TINY_NEIGHBOUR, "job.sizes=10GB", "faults=[{cable: 'node0.0:1', capacity: 0.0333%}]"], [],
     ["1.2 billion", "a larger neighbours.0.size"]),
    # 2,046 steps of 256 packets from each rank, which cross 2 links, or 4 for one rank in 32.
    (fat_tree(1024), [*RING, "job.sizes=1GiB", "simulation.engine=packet"], [],
     ["1.1 billion packet hops", "engine=flow"]),
], ids=["simgrid", "turned off", "late rank", "links", "all-to-all", "long job", "late job", "slow job", "packets"])
def test_the_note_before_a_long_run(experiment, settings, options, words):
    with notes_of(experiment, *settings, options=options) as notes:
        note = next(notes)
    assert all(word in note for word in ["this will be long", *words]), note


@pytest.mark.parametrize("accelerators, settings, advised, refused", [
    (2, ["job.sizes=300TB"], "a later neighbours.0.start", "neighbours.0.size"),
    (32768, ["faults=[{rank: 3, delay: 1ms}]"], "Without the neighbours", "lockstep")], ids=["size", "lockstep"])
def test_the_note_advises_nothing_that_a_neighbours_workload_refuses(accelerators, settings, advised, refused):
    workload = goal(["send 8b to 1"], ["recv 8b from 0"])["workload"]
    neighbours = [{"placement": {"accelerators": [0, 1]}, "workload": workload}]
    with notes_of({**fat_tree(accelerators), "neighbours": neighbours}, *RING, *settings) as notes:
        note = next(line for line in notes if "this will be long" in line)
    assert advised in note and refused not in note


@pytest.mark.parametrize("experiment, settings", [
    (fat_tree(32768), [*ALL_TO_ALL, FLOW]),
    (TWO_RINGS, [*TINY_NEIGHBOUR, "faults=[{rank: 1, delay: 6000s}]"]),
], ids=["all-to-all", "late job"])
def test_the_time_left_follows(experiment, settings):
    with notes_of(experiment, *settings) as notes:
        next(notes)
        progress = next(notes)
    assert re.fullmatch(r"note: simulating( with neighbours)?: \d+\.\d+%, [\d.]+ (s|min|h|days) left\n", progress)


@pytest.mark.parametrize("experiment, settings", [
    (fat_tree(8), ["job.sizes=1GiB"]),
    (fat_tree(32768), [*RING, FLOW]),
], ids=["small", "skipped"])
def test_a_short_run_says_nothing(experiment, settings):
    assert invoke("run", experiment, *settings).stderr == ""
