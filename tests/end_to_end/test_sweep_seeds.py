"""An interval over seeds counts only samples that are independent."""
from pathlib import Path

import numpy
import pytest

from drawings import figures, points, texts
from support import assert_holds, exactly, fabricheck, fat_tree
from sweeps import column, journals, sweep, table

T_975_OF_3 = 4.303  # Student's t for three samples, from a table at two degrees of freedom
ROUTING, PLACEMENT, FAULTS = (f"simulation.seed.{stream}" for stream in ("routing", "placement", "faults"))


def hashed(axes, placement="packed"):
    """Its time depends on the seed of routing, and on that of a random placement. It has no faults to draw."""
    return {**fat_tree(32, 8), "routing": {"policy": "ecmp"}, "simulation": {"engine": "flow"},
            "job": {"algorithms": "rabenseifner", "sizes": "1MB", "placement": placement}, "sweep": axes}


def assert_no_interval(said, words):
    (row,) = table("summary.csv")
    assert_holds(row, ci95_low_s=None, ci95_high_s=None, mean_s=exactly(numpy.mean(column("simulated_s"))))
    assert words in row["ci95_note"] and row["ci95_note"] in said


@pytest.mark.parametrize("axes", [
    {ROUTING: [1, 2, 3], FAULTS: {"from": 1, "to": 20}},
    {FAULTS: [1, 2], ROUTING: [1, 2, 3], PLACEMENT: [4, 5]},
    {"simulation.seed": {"from": 1, "to": 5}, ROUTING: [1, 2, 3]},
    {"simulation.seed": [{"routing": routing, "faults": 10 * routing + i} for routing in (1, 2, 3)
                         for i in range(routing)]},
], ids=["one unused", "two unused", "overridden", "listed maps"])
def test_a_seed_without_effect_does_not_narrow_the_interval(axes):
    sweep(hashed({ROUTING: [1, 2, 3]}), out="three")
    times = column("simulated_s", "three")
    sweep(hashed(axes))
    (row,) = table("summary.csv")
    half = T_975_OF_3 * numpy.std(times, ddof=1) / 3**0.5
    assert half > 0
    assert_holds(row, mean_s=exactly(numpy.mean(times)), ci95_note=None)
    assert row["mean_s"] - row["ci95_low_s"] == pytest.approx(half, rel=2e-4)
    assert row["ci95_high_s"] - row["mean_s"] == pytest.approx(half, rel=2e-4)


@pytest.mark.parametrize("axes", [
    {PLACEMENT: [1, 2, 3], ROUTING: [1, 2, 3, 4]},
    {"simulation.seed": [{"placement": i // 3, "routing": i} for i in range(9)]},
], ids=["crossed", "nested"])
def test_points_that_share_a_seed_give_no_interval(axes):
    assert_no_interval(sweep(hashed(axes, "random")).stderr, "not independent")


def test_a_seed_axis_of_which_one_value_has_run_gives_no_interval():
    sweep(hashed({PLACEMENT: [1, 2], ROUTING: [1, 2, 3, 4]}, "random"), "-j", 1)
    (journal,) = journals()
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:4]))
    Path("out/results.csv").unlink()
    assert_no_interval(fabricheck("collect", "out", status=3).stderr, "only one value")


def test_the_figure_agrees_with_the_summary():
    sweep(hashed({"simulation.seed": [{"routing": 1}, {"routing": 1, "faults": 2}, {"routing": 2}, {"routing": 3}]}))
    (row,) = table("summary.csv")
    figure = figures("out")["seeds"]
    for name, field in ("median", "median_s"), ("95th percentile", "p95_s"):
        assert points(figure, name) == [(pytest.approx(100 * (row[field] / row["mean_s"] - 1)), 0)]
    assert f"{row['mean_s'] * 1e6:.3g} µs" in texts(figure)


def test_a_lone_seed_without_effect_gives_no_interval():
    assert_no_interval(sweep(hashed({PLACEMENT: [1, 2, 3]})).stderr, "do not change the time")


def test_all_three_seeds_without_effect_give_an_interval_of_no_width():
    axes = {f"simulation.seed.{stream}": [1, 2] for stream in ("routing", "placement", "faults")}
    sweep({**fat_tree(8, 4), "job": {"algorithms": "ring", "sizes": "1MiB"}, "sweep": axes})
    (row,) = table("summary.csv")
    assert row["ci95_low_s"] == row["ci95_high_s"] == row["mean_s"]
