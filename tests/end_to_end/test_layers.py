"""No folders of the source include each other, and no modules of the Python package import each other."""
import re

import networkx

from support import ROOT


def assert_no_circle(edges):
    graph = networkx.DiGraph((source, target) for source, target in edges if source != target)
    assert graph.number_of_edges() > 10
    assert next(networkx.simple_cycles(graph), None) is None


def includes():
    for top in ("common", "topology", "collectives", "sim"):
        for file in (ROOT / top).rglob("*.[ch]pp"):
            for folder in re.findall(r'^#include "(.*)/[^/]*"', file.read_text(), re.MULTILINE):
                yield str(file.parent.relative_to(ROOT)), folder


def test_the_folders():
    assert_no_circle(includes())


def test_topology_and_collectives_know_only_common():
    tops = {(source.split("/")[0], target.split("/")[0]) for source, target in includes()}
    assert {(source, target) for source, target in tops if source not in ("sim", target)} == {
        ("topology", "common"), ("collectives", "common")}


def test_the_python_modules():
    assert_no_circle((file.stem, module) for file in (ROOT / "python" / "fabricheck").rglob("*.py")
                     for module in re.findall(r"^ *from \.(\w+)", file.read_text(), re.MULTILINE))
