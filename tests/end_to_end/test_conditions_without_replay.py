"""`size` and `build` refuse the routing, faults and neighbours that `run` refuses."""
import pytest

from programs import refusal
from support import dragonfly, fat_tree, invoke, rails

TREE = fat_tree(16, 8)
BY_FORMULA = [
    (TREE, "routing.cross_rail=scale-up", "routing.cross_rail"),
    (rails(2, 2, spines="isolated", scale_up={"bandwidth": "1GB/s"}), "routing.cross_rail=network",
     "routing.cross_rail"),
    (TREE, "faults=[{rank: 16, delay: 1ms}]", "faults.0.rank"),
    (TREE, "faults=[{cables: 17}]", "faults.0.cables"),
    (TREE, "faults=[{switches: 7}]", "faults.0.switches"),
    (TREE, "neighbours=[{size: 1MB}]", "neighbours.0"),
    ({**TREE, "job": {"ranks": 8}}, "neighbours=[{ranks: 6, size: 1MB}, {ranks: 3, size: 1MB}]", "neighbours.1.ranks"),
    (TREE, "neighbours=[{size: 1MB, placement: {accelerators: [0, 16]}}]", "neighbours.0.placement.accelerators"),
    (TREE, "neighbours=[{size: 1MB, placement: {accelerators: [9]}}]", "neighbours.0"),
    (TREE, "job.ranks=17", "job.ranks")]
BY_GRAPH = [
    (TREE, "faults=[{switch: nosuch}]", "faults.0.switch"),
    (TREE, 'faults=[{cable: "leaf0:9"}]', "faults.0.cable"),
    (TREE, "neighbours=[{size: 1MB, placement: {hosts: node16}}]", "neighbours.0.placement.hosts"),
    (TREE, "routing={policy: tables, file: missing.dump}", "missing.dump")]


@pytest.mark.parametrize("command", ["size", "build", "run"])
@pytest.mark.parametrize("experiment, setting, key", BY_FORMULA)
def test_what_needs_no_graph(command, experiment, setting, key):
    assert f" {key}: " in refusal(experiment, setting, command=command)


@pytest.mark.parametrize("experiment, setting, key", BY_GRAPH)
def test_what_needs_the_graph(experiment, setting, key):
    said = refusal(experiment, setting)
    assert key in said
    assert refusal(experiment, setting, command="build") == said
    assert refusal(experiment, setting, "job.placement={accelerators: [0, 1]}", command="size") == said


def test_size_still_builds_no_graph():
    huge = fat_tree(2**26, 1024)
    invoke("size", huge, "job.ranks=1024", "faults=[{cables: 5}, {switch: leaf0}]", "neighbours=[{size: 1MB}]")
    invoke("size", dragonfly(3, 2, 2, 1), "routing.policy=valiant")
    assert "missing.dump" in refusal(huge, "routing={policy: tables, file: missing.dump}", command="size")
    assert "routing.cross_rail" in refusal(huge, "routing.cross_rail=scale-up", command="size")
