"""Fabrics that Python builds with NetworkX, and the examples that do so."""
import runpy
import sys

import networkx
import numpy
import pytest

from support import ROOT

sys.path.insert(0, str(ROOT / "python"))
import fabricheck  # noqa: E402 (from the checkout)


def test_a_networkx_graph_is_a_fabric():
    grid = networkx.grid_2d_graph(3, 4, periodic=True)
    networkx.set_edge_attributes(grid, numpy.float64(100), "speed_gbps")
    experiment = {"fabric": {"kind": "graph", "file": grid, "hosts_forward": True}}
    assert fabricheck.build(experiment).json["graph"]["links"] == 24
    assert networkx.is_isomorphic(networkx.Graph(fabricheck.graph(experiment)), grid)
    assert fabricheck.size(experiment).json["closed_form"]["sustained_gbps"] == 100
    with pytest.raises(fabricheck.InputError, match="write_graphml"):
        fabricheck.sweep(experiment, out="kept")


@pytest.mark.parametrize("name, last_line", [("jellyfish", "ugal: "), ("hamming_mesh", "uniform traffic: "),
                                             ("two_sites", "recursive-doubling: ")])
def test_the_examples_run(name, last_line, capsys):
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"))
    assert capsys.readouterr().out.splitlines()[-1].startswith(last_line)
