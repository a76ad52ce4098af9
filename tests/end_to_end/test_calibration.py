"""`calibrate` and `job.measured`."""
import random

import pytest
import yaml

from logs import (ALPHA, BETA, PUBLISHED, SIZES, calibration, nccl_log, needs_published, osu_log, ring_points, saved)
from support import (CONFIGS, GIB, LINK, MIB, US, answer, arguments_for, assert_holds, exactly, fabricheck, fat_tree,
                     invoke, one_switch, parse_csv, result, results)

# The section of the page, the config, the log, and its largest size with its time and bus bandwidth.
MACHINES = [("DGX A100", "dgx-a100.yaml", "dgxa100_hdr_ring_2n.txt", 4 * GIB, 42_715 * US, 188.5e9),
            ("DGX-1", "dgx-1.yaml", "dgx1_v100_roce_ring_2n.txt", 2 * GIB, 175_667 * US, 22.9e9)]
each_machine = pytest.mark.parametrize("title, config, log, size, time, bus", MACHINES, ids=["a100", "v100"])


def assert_recovers(fit, within):
    assert (fit["alpha_s"], fit["beta_Bps"]) == pytest.approx((ALPHA, BETA), rel=within)


@pytest.mark.parametrize("algorithm, steps, volume", [("ring", 30, 30 / 16), ("rabenseifner", 8, 30 / 16),
                                                      ("recursive-doubling", 4, 4), ("multi-ring", 30, 30 / 16 / 8)])
def test_it_recovers_a_made_up_log(algorithm, steps, volume):
    points = [(size, steps * ALPHA + volume * size / BETA) for size in SIZES]
    fit = calibration(saved(nccl_log(points, 16, per_server=8)), "--algorithm", algorithm)
    assert_recovers(fit, 0.01)
    assert fit["warnings"] == [] and all(abs(point["residual"]) < 0.01 for point in fit["points"])


@pytest.mark.parametrize("seed", range(20))
def test_a_fifth_of_outliers_do_not_pull_it(seed):
    """Every row has 2% of noise. Of the outliers, most are slow and some fast."""
    draw = random.Random(seed)
    spoilt = draw.sample(SIZES, len(SIZES) // 5)
    points = [(size, seconds * (draw.choice([0.3, 1.5, 2, 5, 30]) if size in spoilt else draw.uniform(0.98, 1.02)))
              for size, seconds in ring_points(16)]
    fit = calibration(saved(nccl_log(points, 16, per_server=8)))
    assert_recovers(fit, 0.05)
    assert {point["size_bytes"] for point in fit["points"] if abs(point["residual"]) > 0.25} == set(spoilt)
    assert fit["warnings"]


@pytest.mark.parametrize("points, ranks, warning", [
    ([(size, time * (2 if MIB <= size <= 8 * MIB else 1)) for size, time in ring_points(8)], 8, "1 MiB to 8 MiB"),
    ([(size, 20 * ALPHA + 2 * size / BETA) for size in SIZES], 1024, "cannot explain the small sizes"),
    (ring_points(8, SIZES[:5]), 8, "does not show beta"),
    (ring_points(8, SIZES[-5:]), 8, "alpha is uncertain"),
])
def test_it_warns_of_what_it_cannot_explain(points, ranks, warning):
    fit = calibration(saved(osu_log(points)), "--ranks", ranks)
    assert len(fit["warnings"]) == 1 and warning in fit["warnings"][0]
    assert (fit["beta_Bps"] is None) == ("beta" in warning)


def test_one_size_is_no_fit():
    log = saved(osu_log(ring_points(8, [MIB])))
    assert "two different sizes" in fabricheck("calibrate", log, "--ranks", 8, status=2).stderr


def test_csv_has_a_row_for_each_size():
    text = fabricheck("calibrate", "-", "--format", "csv", stdin=nccl_log(ring_points(8), 8)).stdout
    assert [row["size_bytes"] for row in parse_csv(text)] == SIZES


@pytest.mark.parametrize("algorithm", ["ring", "multi-ring"])
@pytest.mark.parametrize("ports", [4, 2])
def test_the_pasted_block_predicts_the_log(algorithm, ports):
    log = saved(nccl_log(ring_points(8), 8, per_server=4))
    text = fabricheck("calibrate", log, "--algorithm", algorithm).stdout
    experiment = {**fat_tree(2, accelerators_per_server=4, ports_per_server=ports),
                  **yaml.safe_load(text[text.index("model:"):]), "job": {"algorithms": algorithm, "measured": log}}
    rows = answer("size", experiment)["predictions"]
    assert [row["measured_model_error"] for row in rows] == pytest.approx([0] * len(SIZES), abs=1e-3)


@pytest.mark.parametrize("algorithm, steps, volume", [("hierarchical-ring", 6, 6 / 16), ("in-network", 1, 1 / 4)])
def test_the_experiment_gives_the_time_inside_the_servers(algorithm, steps, volume):
    # In each of 4 servers, a ring of 4 ranks takes 6 steps of 2 us and a quarter of the buffer at 100 GB/s.
    points = [(size, 6 * (2 * US + size / 4 / 100e9) + steps * ALPHA + volume * size / BETA) for size in SIZES]
    options = [saved(nccl_log(points, 16, per_server=4)), "--algorithm", algorithm]
    assert "--experiment" in fabricheck("calibrate", *options, status=2).stderr
    cluster = fat_tree(4, accelerators_per_server=4, scale_up={"bandwidth": "100GB/s", "latency": "2us"})
    assert_recovers(calibration(*options, "--experiment", *arguments_for(cluster)), 0.01)


def test_measured_times_stand_beside_the_results():
    # The formula has twice the true alpha. Of three times for one size, the median counts.
    log = saved(osu_log([(8000, 20 * US), (8000, 90 * US), (8000, 25 * US), (16000, 50 * US)]))
    settings = [f"job.measured={log}", "job.algorithms=ring", "model.alpha=2us"]
    first, second = results(one_switch(8), *settings)
    simulated = 14 * (US + 1000 / LINK)
    assert_holds(first, size_bytes=8000, measured_s=exactly(25 * US), measured_error=exactly(simulated / (25 * US) - 1),
                 measured_model_error=exactly((simulated + 14 * US) / (25 * US) - 1))
    assert_holds(second, size_bytes=16000, measured_s=exactly(50 * US))
    assert_holds(results(one_switch(8), *settings, "job.sizes=9000")[0], measured_s=None, measured_error=None)


def test_the_log_must_be_of_the_job():
    measured = "job.measured=" + saved(nccl_log(ring_points(8), 8) + nccl_log([(8, 7 * US)], 8, per_server=4))
    assert "over 4 ranks" in invoke("run", one_switch(4), measured, status=2).stderr
    assert "job.measured_run" in invoke("run", one_switch(8), measured, status=2).stderr
    assert result(one_switch(8), "ring", 8, measured, "job.measured_run=2")["measured_s"] == exactly(7 * US)


@each_machine
def test_multi_ring_is_within_5_percent_at_the_largest_size(title, config, log, size, time, bus):
    row = result(CONFIGS / config, "multi-ring", size, "fabric.efficiency=0.93", "simulation.engine=both")
    assert (row["model_s"], row["simulated_s"]) == pytest.approx((time, time), rel=0.05)


@needs_published
@each_machine
def test_beta_is_within_5_percent_of_the_bus_bandwidth(title, config, log, size, time, bus):
    assert calibration(PUBLISHED / log)["beta_Bps"] == pytest.approx(bus, rel=0.05)
