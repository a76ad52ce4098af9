"""Rings that share links skip their repeated steps only where that gives the times of the full replay."""
import random

import pytest

import reference
from catalogue import accepts
from support import (FLOW, LINK, LOCKSTEP, US, assert_holds, exactly, fat_tree, gaps, logged_result, rails, result,
                     results)
from test_engines import FABRICS, SCALE_UP, assert_same_times
from test_fast_forward import each_engine, has_skipped

FAR = 1.9 * US
ZIGZAG = fat_tree(6, 4, oversubscription=3), "ring", "6MB", "job.placement={accelerators: [0, 3, 1, 4, 2, 5]}"
RINGS = [("all-reduce", ["ring", "multi-ring", "hierarchical-ring"]), ("all-gather", ["ring"]),
         ("reduce-scatter", ["ring"])]
ROUTINGS = [{"policy": "static"}, {"policy": "ecmp"}, {"policy": "ecmp", "connections": 4}, {"policy": "spray"},
            {"policy": "valiant"}]
FAULTS = [[], [], [{"cables": 2, "capacity": 0.4}], [{"cables": 1}]]


def random_rings(fabric, draw, engine):
    collective, algorithms = draw.choice(RINGS[:1] + RINGS)
    job = {"collective": collective, "algorithms": algorithms, "placement": draw.choice(["packed", "spread", "random"]),
           "sizes": [draw.choice([0, 7, 4096]), int(10 ** draw.uniform(5, 10))],
           **draw.choice([{}, {"reduce_rate": "70GB/s"}])}
    return {**fabric, "job": job, "routing": draw.choice(ROUTINGS), "faults": draw.choice(FAULTS),
            "simulation": {"engine": engine, "seed": draw.randrange(1000)}}


@pytest.mark.parametrize("engine, cases", [("flow", 12), pytest.param("simgrid", 3, marks=pytest.mark.simgrid)])
def test_a_proved_row_is_that_of_the_full_replay(engine, cases):
    draw = random.Random(engine)
    experiments = [random_rings(fabric, draw, engine) for fabric in FABRICS.values() for _ in range(cases)]
    proved, declined = [], []
    for experiment in filter(accepts, experiments):
        for row, full in zip(results(experiment), results(experiment, "simulation.fast_forward=false"), strict=True):
            assert_same_times(row, full)
            if "contention" in gaps(full):
                (proved if has_skipped(row) else declined).append(row)
    assert len(proved) > 2 * cases and declined


@each_engine
def test_three_flows_on_one_cable_stay_in_step(engine):
    # The ring goes back and forth between two leaves, so each one's only uplink carries three flows.
    row = result(*ZIGZAG, engine)
    assert_holds(row, transfers=60, transfers_replayed=12, simulated_s=exactly(10 * (FAR + 3e6 / LINK)))


def test_the_links_file_needs_the_full_replay():
    row = result(*ZIGZAG, options=["--links", "links.csv"])
    assert_holds(row, transfers_replayed=60, simulated_s=exactly(10 * (FAR + 3e6 / LINK)))


@each_engine
def test_rings_that_share_only_scale_up_links(engine):
    # Each of four rings sends 1 MB a step. They meet in the server, whose links are too fast to hold them back.
    row = result(rails(8, 4, 8, scale_up={**SCALE_UP, "bandwidth": "450GB/s"}), "multi-ring", "128MB", engine)
    assert_holds(row, transfers=4 * 62 * 32, transfers_replayed=4 * 2 * 32,
                 simulated_s=exactly(62 * (FAR + 1e6 / LINK)))


@pytest.mark.parametrize("setting", ["faults=[{rank: 3, delay: 1us}]", "routing={policy: adaptive, per: flow}",
                                     "neighbours=[{size: 1MB, placement: {accelerators: [0, 3]}}]"])
def test_it_declines_for_what_the_proof_does_not_cover(setting):
    assert not has_skipped(result(*ZIGZAG, setting))


def test_it_declines_a_dense_ring_that_drifts():
    """Nearly every flow shares a link, and with some seeds those on the busiest differ in latency."""
    wrong_skips = 0
    for seed in range(12):
        case = (fat_tree(64, 8, oversubscription=3), "ring", "16MB", FLOW, "job.placement=random",
                "routing.policy=ecmp", f"simulation.seed={seed}")
        row, full, lockstep = result(*case), result(*case, "simulation.fast_forward=false"), result(*case, LOCKSTEP)
        assert row["verdict"] == "explained"
        if full["simulated_s"] != exactly(lockstep["simulated_s"]):
            wrong_skips += 1
            assert not has_skipped(row)
    assert wrong_skips >= 4


def test_a_proved_ring_agrees_with_the_reference():
    case = rails(12, 2, 8, oversubscription=3), "ring", "24MB", FLOW, "job.placement=random", "routing.policy=ecmp"
    row = result(*case)
    _, flows, links = logged_result(*case)
    assert has_skipped(row) and gaps(row)["contention"] > 0
    assert row["simulated_s"] == exactly(reference.replay(flows, links)[0])
