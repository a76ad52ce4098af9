"""Algorithms written as formulas, constants, and the fit of a formula to its replays."""
import json
from pathlib import Path

import pytest
import yaml

from logs import calibration, nccl_log, saved
from programs import HOP, refusal, row_of, slow_switch
from support import (CONFIGS, FLOW, MS, US, answer, arguments_for, assert_holds, exactly, fat_tree, gaps, invoke,
                     parse_csv, result, results, setting)

RING = {"predicts": "2*(p-1)*(alpha + m/p/beta) + (p-1)/p*m*gamma",
        "phases": [{"steps": "p-1", "to": "mod(r+1, p)", "bytes": "m/p", "reduce": reduces}
                   for reduces in (True, False)]}
HALVING = {"requires": "p == 2^lg", "predicts": "2*sum(i, 1, lg, alpha + m/2^i/beta) + (p-1)/p*m*gamma",
           "phases": [{"steps": "lg", "to": "xor(r, 2^s)", "bytes": "m/2^(s+1)", "reduce": True}, "reverse"]}
PAIRWISE = {"collective": "all-to-all", "predicts": "(p-1)*(alpha + m/p/beta)",
            "phases": {"steps": "p-1", "to": "xor(r, s+1)", "bytes": "m/p"}}
BINOMIAL = {"collective": "broadcast", "predicts": "lg*(alpha + m/beta)",
            "phases": [{"steps": "lg", "to": "mod(r, p/2^s) == 0 ? r + p/2^(s+1) : -1", "bytes": "m"}]}


def with_own(algorithm, fabric=slow_switch(8)):
    return {**fabric, "algorithms": {"own": algorithm},
            "job": {"collective": algorithm.get("collective", "all-reduce"), "algorithms": "own", "sizes": "8MB"}}


@pytest.mark.parametrize("settings", [[], ["job.placement=random"], ["job.reduce_rate=90GB/s", "job.groups={size: 16}"],
                                      ["simulation.pacing=lockstep"]])
@pytest.mark.parametrize("algorithm, twin", [(RING, "ring"), (HALVING, "rabenseifner"), (PAIRWISE, "pairwise"),
                                             (BINOMIAL, "binomial")])
def test_it_equals_its_built_in_twin_on_a_contended_fabric(algorithm, twin, settings):
    own, built_in = results(with_own(algorithm, fat_tree(64, 8, oversubscription=3)), f"job.algorithms=[own, {twin}]",
                            "routing.policy=ecmp", FLOW, *settings)
    for name in ("model_s", "simulated_s", "transfers", "transfers_replayed"):
        assert own[name] == pytest.approx(built_in[name], rel=1e-12, abs=0)


@pytest.mark.parametrize("name", ["swing", "far-first"])
def test_on_one_switch_the_examples_take_rabenseifners_time(name):
    own = yaml.safe_load((CONFIGS / f"{name}.yaml").read_text())["algorithms"][name]
    assert_holds(row_of(with_own(own, slow_switch(32))), simulated_s=exactly(10 * US + 15.5 * MS), verdict="match")


def test_a_list_of_peers_and_the_reverse_of_a_gather():
    both_ways = {"steps": "p/2", "to": ["mod(r+1, p)", "s < p/2 - 1 ? mod(r-1, p) : -1"], "bytes": "m/p"}
    row = row_of(with_own({"collective": "all-gather", "predicts": "p/2*(alpha + m/p/beta)", "phases": [both_ways]}))
    assert (row["model_s"], gaps(row)) == (exactly(4 * HOP), {"contention": exactly(3 * MS)})
    gather = {"steps": 1, "to": "r == 0 ? -1 : 0", "bytes": "m", "reduce": True}
    assert row_of(with_own({"predicts": "0", "phases": [gather,
                                                        "reverse"]}))["simulated_s"] == exactly(2 * US + 112 * MS)


def test_a_wrong_formula_is_a_finding_and_no_mismatch():
    said = answer("run", with_own({**RING, "predicts": "(p-1)*alpha + 2*(p-1)/p*m/beta"}))
    assert gaps(said["results"][0]) == {"schedule": exactly(7 * US)} and said["results"][0]["verdict"] == "explained"
    assert "your formula is too low" in said["explanations"][0] and "14.01400 ms" in said["explanations"][0]


@pytest.mark.parametrize("setting_, words", [
    ("phases.0.to=r+0.5", ["phases.0.to", "rank 0 in step 0", "no whole number"]),
    ("phases.0.to=r+1", ["rank 7 in step 0", "is 8, which is no rank"]),
    ('phases.1.to="mod(r+s-3, p)"', ["phases.1.to", "rank 0 in step 3", "the rank itself"]),
    ("phases.0.to=r=1", ["write == to compare"]),
    ("phases.0.to=rank", ["'rank' is not known"]),
    ("phases.0.bytes=-1", ["phases.0.bytes", "no size"]),
    ("phases.0.steps=p/3", ["phases.0.steps", "no whole number"]),
    ("phases.0.steps=s", ["'s' is not known"]),
    ("phases.0=reverse", ["none before it"]),
    ("phases.1=backwards", ["is not one of reverse"]),
    ("phases.1=null", ["no all-reduce", "rank 0 sends 7000000 bytes"]),
    ("phases.1.steps=p-2", ["no all-reduce", "in all"]),
    ('phases=[{steps: 99, to: "mod(r+2, p)", bytes: m}]', ["the data of rank 1 never reaches rank 0"]),
    ('phases=[{steps: 6, to: "mod(r+1, p)", bytes: m}]', ["the data of rank 1 never reaches rank 0"]),
    ('phases=[{steps: lg, to: "xor(r, 2^s)", bytes: "s == 0 ? 2*m : 0"}]', ["the data of rank 2 never reaches rank 0"]),
    ('phases.0.to=(r+1)%p', ["write mod(a, b)"]),
    ('predicts="sum(p, 1, lg, 2)"', ["give the index of the sum another name"]),
    ("phases.0.steps=2^27", ["2^26"]),
    ("requires=p > 8", ["requires", "does not hold on 8 ranks"]),
    ("predicts=-m", ["no time"]),
    ('predicts="sum(i, 1, 1e12, i)"', ["past the limit"]),
    ("predicts=null", ["predicts: this key is required"]),
    ("collective=reduce", ["algorithms.own.collective is reduce"])])
def test_a_wrong_algorithm_is_refused(setting_, words):
    message = refusal(with_own(RING), f"algorithms.own.{setting_}")
    assert all(word in message for word in words), message


def test_a_forgotten_reduction_is_refused_where_it_would_cost_time():
    assert "reduce 0 bytes" in refusal(with_own(RING), "algorithms.own.phases.0.reduce=false", "job.reduce_rate=1GB/s")


def test_a_ring_both_ways_is_exported_with_its_time():
    phase = {"steps": "p-1", "to": ["mod(r+1, p)", "mod(r-1, p)"], "bytes": "m/p/2", "reduce": True}
    experiment = with_own({**RING, "phases": [phase, "reverse"]})
    assert "too high" not in invoke("run", experiment).stdout
    invoke("export", experiment, options=["--as", "goal", "-o", "out.goal"])
    assert row_of(slow_switch(8), "workload.goal=out.goal")["simulated_s"] == exactly(14 * HOP)


def test_a_fit_that_cannot_undo_a_constant_still_finds_beta():
    (fit,) = answer("run", with_own({**RING, "predicts": "7e-4 + " + RING["predicts"]}),
                    "job.sizes=[1KiB, 4KiB, 1GiB, 4GiB]")["fits"]
    assert (fit["alpha_s"], fit["beta_Bps"]) == (0, pytest.approx(1e9, rel=0.05))


def test_a_large_job_is_checked_too():
    halves = {**HALVING, "phases": [{"steps": "lg - 1", "to": "xor(r, 2^s)", "bytes": "m"}]}
    assert "never reaches" in refusal(with_own(halves, fat_tree(4096)))


def test_constants():
    experiment = {**with_own({**RING, "predicts": "14*(L + m/p/B)"}), "constants": {"L": "1us", "B": "8Gbps", "k": -14},
                  "claims": {"c": {"predicts": "simulated_s", "algorithm": "own", "formula": "-k*(L + 1e6/B)",
                                   "within": 1e-9}}}
    said = answer("run", experiment)
    assert said["results"][0]["verdict"] == "match" and said["claims"][0]["holds"]
    assert answer("run", said["experiment"])["results"] == said["results"]
    for name, value, word in [("alpha", 1, "a variable has this name"), ("s", 1, "a variable has this name"),
                              ("mod", 1, "function"), ("L", "1G", "ambiguous"), ("L", "fast", "no number")]:
        message = refusal(experiment, f"constants.{name}={value}")
        assert f"constants.{name}" in message and word in message


@pytest.mark.parametrize("formula, value", [
    ("mod(-1, 8)", 7), ("mod(9, -8)", 1), ("xor(5, 3)", 6), ("sum(i, 1, 3, sum(j, i, 3, i*j))", 25),
    ("sum(i, 1, 0, i) + 1", 1), ("sum(p, 1, 2, p)", 3)])
def test_a_function(formula, value):
    claim = {"c": {"predicts": "switches", "formula": formula}}
    assert answer("size", slow_switch(8), setting("claims", claim))["claims"][0]["value"] == value


def test_in_a_sweep_a_search_a_neighbour_and_a_calibration():
    experiment = with_own(RING)
    invoke("sweep", experiment, "sweep={job.ranks: [2, 4], job.algorithms: [own, ring]}", options=["--out", "swept"])
    times = [row["simulated_s"] for row in parse_csv(Path("swept/results.csv").read_text())]
    assert times == exactly([2 * US + 8 * MS] * 2 + [6 * US + 12 * MS] * 2)
    found = answer("search", experiment, "sweep={job.ranks: [2, 4, 8]}", "constants.most=13ms",
                   "search={minimise: -p, subject_to: simulated_s < most}")
    assert_holds(found["best"], **{"job.ranks": 4, "algorithm": "own"})
    twin = {"placement": {"accelerators": list(range(8))}, "algorithm": "own", "size": "8MB"}
    assert gaps(row_of(experiment, setting("neighbours", [twin]))) == {"neighbours": exactly(14 * MS)}

    log = saved(nccl_log([(size, 30e-6 + 14 * (5e-6 + size / 8 / 20e9)) for size in (4**i for i in range(3, 15))], 8))
    with_launch = {**with_own({**RING, "predicts": "o + " + RING["predicts"]}), "constants": {"o": "30us"}}
    fit = calibration(log, "--algorithm", "own", "--experiment", *arguments_for(with_launch))
    assert (fit["alpha_s"], fit["beta_Bps"]) == pytest.approx((5e-6, 20e9), rel=0.01)


def test_a_name_stays_text():
    name = '=a,"<b>\\'
    experiment = {**slow_switch(4), "algorithms": {name: RING}, "job": {"algorithms": [name]}}
    invoke("run", experiment, options=["--flows", "f.csv", "--links", "l.csv", "--trace", "t.json", "--report",
                                       "p.html"])
    assert {parse_csv(Path(file).read_text())[0]["algorithm"] for file in ("f.csv", "l.csv")} == {"'" + name}
    assert f"{name} at 1 KiB" in [event["args"].get("name") for event in
                                  json.loads(Path("t.json").read_text())["traceEvents"]]
    assert "<b>" not in Path("p.html").read_text()


def test_ones_own_takes_the_place_of_a_built_in_one_of_its_name():
    def time_of(name):
        own = {**slow_switch(4), "algorithms": {name: RING}, "job": {"algorithms": name}}
        return answer("run", own)["results"][0]["simulated_s"]

    assert time_of("swing") == time_of("mine") != answer("run", slow_switch(4), "job.algorithms=swing",
                                                         "job.sizes=1KiB")["results"][0]["simulated_s"]


def test_the_fit_is_the_formula_that_holds():
    """One cable at half its speed sets the pace of a ring, and the formula's alpha is wrong by design."""
    settings = ["job.sizes=[8KB, 8MB, 8GB]", "job.algorithms=[own, ring, recursive-doubling]", "model.alpha=7us",
                'faults=[{cable: "leaf0:1", capacity: 0.5}]']
    for fit in answer("run", with_own(RING), *settings)["fits"]:
        assert_holds(fit, alpha_s=pytest.approx(US, rel=1e-6), beta_Bps=pytest.approx(0.5e9), worst_residual=0)
    assert "formula fitted to the replay" in invoke("run", with_own(RING), *settings).stdout
    assert "fits" not in answer("run", with_own(RING), "job.sizes=[8KB, 8MB]")


def test_the_worst_residual_is_what_the_fitted_model_gives():
    experiment = {**fat_tree(24, 8, oversubscription=3), "job": {"algorithms": "rabenseifner"}}
    (fit,) = answer("run", experiment, "job.sizes={from: 8, to: 1GiB, factor: 16}")["fits"]
    model = setting("model", {"alpha": f"{fit['alpha_s']}s", "beta": f"{fit['beta_Bps']}B/s"})
    assert fit["worst_residual"] != 0
    assert result(experiment, "rabenseifner", fit["worst_size_bytes"], model)["error"] == exactly(fit["worst_residual"])
