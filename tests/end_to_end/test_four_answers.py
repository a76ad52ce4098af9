"""The formula, flows, packets and the bound together: in Python, a figure, a search and an import."""
import sys

import pytest

from support import ROOT, exactly, fat_tree, invoke

sys.path.insert(0, str(ROOT / "python"))
import fabricheck  # noqa: E402 (from the checkout)

RATE = 50e9 * 4096 / 4122  # of a link, less the headers
FOUR = {**fat_tree(16, 8), "job": {"algorithms": "ring", "sizes": ["1MB", "2MB"]}, "simulation": {"engine": "packet"},
        "bound": True}
BOUNDS = [2 * 15 / 16 * size / RATE for size in (1e6, 2e6)]


def test_a_table_has_them_on_a_tree_and_on_its_import():
    invoke("export", FOUR, options=["--as", "cables", "-o", "cables.csv"])
    for fabric in (FOUR["fabric"], {"kind": "imported", "file": "cables.csv"}):
        rows = fabricheck.run({**FOUR, "fabric": fabric}).results
        assert list(rows.bound_s) == exactly(BOUNDS) and list(rows.flow_s) == exactly(list(rows.model_s))
        assert list(rows.simulated_s) == pytest.approx(list(rows.flow_s), rel=1e-3)


def test_the_time_figure_draws_them():
    axes = fabricheck.run(FOUR).figures["time"].axes[0]
    lines = {line.get_label(): list(line.get_ydata()) for line in axes.lines}
    assert {"ring predicted", "ring flows", "ring simulated"} <= lines.keys() and lines["bound"] == exactly(BOUNDS)


def test_a_search_replays_packets_only_where_the_bound_allows():
    """At 100 Gb/s the bound of 2 MB is 302 us."""
    found = fabricheck.search({**FOUR, "sweep": {"fabric.link_speed": ["100G", "400G"]},
                               "search": {"minimise": "switches", "subject_to": "simulated_s <= 200us"}})
    slow, fast = found.json["designs"]
    assert "bound of 301.9 us" in slow["reason"] and (slow["outcome"], fast["outcome"]) == ("fails", "passes")
