"""SimGrid's own MPI_Allreduce, under stock smpirun on the exported platform, as an oracle.

SMPI adds 16 bytes to every message, which the comparisons allow for.
"""
import random
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

import reference
from support import TEXTBOOK, dragonfly, exactly, fat_tree, invoke, logged_result, rails, result, setting

pytestmark = pytest.mark.skipif(not (shutil.which("smpicc") and shutil.which("smpirun")), reason="needs SimGrid's MPI")

SMPI_NAMES = {"ring": "lr", "rabenseifner": "rab_rdb", "recursive-doubling": "rdb"}
ENVELOPE = 16
SIZE = 4 * 576 * 100  # whole ints in every chunk, for each number of ranks here
SCALE_UP = {"bandwidth": "450GB/s", "latency": "1us"}
LARGE = fat_tree(300, 32)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mpi")
    subprocess.run(["smpicc", Path(__file__).with_name("all_reduce.c"), "-o", "all_reduce"], cwd=folder, check=True)
    return folder / "all_reduce"


def export(experiment, *settings):
    """Returns the notes."""
    return invoke("export", experiment, *settings, options=["--as", "simgrid", "-o", "platform"]).stderr


def smpirun(program, algorithm):
    ranks = len(Path("platform/hostfile").read_text().split())
    command = ["smpirun", "-np", str(ranks), "-platform", "platform.xml", "-hostfile", "hostfile",
               *Path("platform/smpirun.args").read_text().split(), f"--cfg=smpi/allreduce:{SMPI_NAMES[algorithm]}",
               program, str(SIZE)]
    return subprocess.run(command, cwd="platform", capture_output=True, text=True, timeout=300)


def smpi_time(program, algorithm, ranks):
    done = smpirun(program, algorithm)
    assert done.returncode == 0, done.stderr
    times = [(float(start), float(end)) for start, end in re.findall(r"timed (\S+) (\S+)", done.stdout)]
    assert [start for start, _ in times] == [0] * ranks
    return max(end for _, end in times)


def our_time(experiment, algorithm, ranks):
    settings = [f"job.ranks={ranks}"]
    if algorithm != "rabenseifner":
        # All messages are equal, so a larger buffer adds the envelope to each.
        chunks = ranks if algorithm == "ring" else 1
        return result(experiment, algorithm, SIZE + chunks * ENVELOPE, *settings)["simulated_s"]
    # No buffer does that here. The reference must give our times for our flows, and then times them with envelopes.
    row, flows, links = logged_result(experiment, algorithm, SIZE, *settings)
    reference.assert_agrees(row, flows, links)
    return reference.replay([{**flow, "bytes": flow["bytes"] + ENVELOPE} for flow in flows], links)[0]


@pytest.mark.parametrize("algorithm", TEXTBOOK)
@pytest.mark.parametrize("ranks", [8, 12, 64])
def test_two_tiers_of_12_ports(program, ranks, algorithm):
    fabric = fat_tree(ranks, 12, tiers=2)
    assert "all pairs" in export(fabric)
    assert smpi_time(program, algorithm, ranks) == exactly(our_time(fabric, algorithm, ranks))


@pytest.mark.parametrize("fabric, ranks", [
    pytest.param(rails(6, 4, 8, scale_up=SCALE_UP, efficiency=0.9), 24, id="rails"),
    pytest.param(rails(6, 4, 8), 24, id="rails without scale-up"),
    pytest.param(rails(6, 4, 8, spines="isolated", scale_up=SCALE_UP), 24, id="isolated rails"),
    pytest.param(dragonfly(9, 4, 2, 2, cable_latency={"global": "500ns", "endpoint": "10ns"}), 72, id="dragonfly"),
    pytest.param(dragonfly(3, 2, 2, 2, 2), 12, id="dragonfly with two links per arc"),
])
def test_a_ring_on_other_families(program, fabric, ranks):
    export(fabric, "job.algorithms=ring")
    assert smpi_time(program, "ring", ranks) == exactly(our_time(fabric, "ring", ranks))


def test_the_routes_are_those_of_the_replay():
    fabric = fat_tree(27, 6, tiers=3, oversubscription=2)
    export(fabric)
    routes = {(route.get("src"), route.get("dst")): [
                  link.get("id") for link in route if not link.get("id").startswith("padding")]
              for route in ElementTree.parse("platform/platform.xml").iter("route")}
    assert len(routes) == 27 * 27
    _, flows, _ = logged_result(fabric, "recursive-doubling", SIZE)
    assert [routes[f"node{flow['src']}", f"node{flow['dst']}"] for flow in flows] == [
        flow["links"].split() for flow in flows]


def test_a_large_platform_lists_only_the_pairs_of_the_job(program):
    assert "only the job's pairs" in export(LARGE, "job.algorithms=ring", "job.ranks=32")
    pairs = {(route.get("src"), route.get("dst"))
             for route in ElementTree.parse("platform/platform.xml").iter("bypassRoute")}
    assert {(a, b) for a, b in pairs if a != b} == {(f"node{i}", f"node{(i + 1) % 32}") for i in range(32)}
    assert smpi_time(program, "ring", 32) == exactly(our_time(LARGE, "ring", 32))


def test_a_large_platform_stops_at_any_other_pair(program):
    export(LARGE, "job.algorithms=ring", "job.ranks=32")
    done = smpirun(program, "recursive-doubling")
    assert done.returncode != 0
    assert "rout" in done.stderr.lower()
    assert "timed" not in done.stdout


@pytest.mark.parametrize("seed", range(12))
def test_flows_of_unequal_latency_share_a_link_as_in_the_replay(program, seed):
    draw = random.Random(seed)
    fabric, ranks, algorithm = draw.choice([fat_tree(16, 4, nic_latency="0ns"), fat_tree(32, 8, oversubscription=3),
                                            dragonfly(4, 2, 2, 2, cable_latency={"global": "3us"}),
                                            rails(4, 4, 4, scale_up=SCALE_UP, spines="isolated"),
                                            rails(4, 4, 4, scale_up={**SCALE_UP, "latency": "0ns"}, spines="isolated"),
                                            fat_tree(300, 32, oversubscription=15)]), 16, "recursive-doubling"
    experiment = {**fabric, "job": {"ranks": ranks, "placement": "random", "algorithms": algorithm},
                  "routing": {"policy": draw.choice(["static", "ecmp"])}, "simulation": {"seed": seed},
                  "faults": [{"cable": "node1.0:1", "capacity": draw.choice([0.3, 0.9])}]}
    export(experiment)
    assert smpi_time(program, algorithm, ranks) == exactly(our_time(experiment, algorithm, ranks))


@pytest.mark.parametrize("key, value", [
    ("fabric.planes", 2), ("fabric", fat_tree(4, ports_per_accelerator=2)["fabric"]),
    ("routing.connections", 2), ("job.reduce_rate", "1GB/s"), ("simulation.pacing", "lockstep"),
    ("job.algorithms", "nccl"), ("faults", [{"rank": 1, "delay": "1ms"}]),
    ("neighbours", [{"placement": {"accelerators": [2, 3]}, "size": "1MB"}])])
def test_what_would_take_another_time_is_refused(key, value):
    experiment = {**fat_tree(4, scale_up=SCALE_UP), "job": {"ranks": 2}, "routing": {"policy": "ecmp"}}
    if value == "nccl":
        experiment["nccl"] = {"gpu": "h100"}
    said = invoke("export", experiment, setting(key, value), options=["--as", "simgrid", "-o", "platform"],
                  status=2).stderr
    assert f" {key}" in said and "a SimGrid platform" in said
    assert not Path("platform").exists()
