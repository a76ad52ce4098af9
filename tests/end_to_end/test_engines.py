"""The flow engine against SimGrid, ECMP on both, and runs that are too large for SimGrid."""
import itertools
import json
import random
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

import reference
from catalogue import ALGORITHMS, POLICIES, accepts
from support import (CONFIGS, GIB, LINK, MIB, PROGRAM, TEXTBOOK, US, answer, arguments_for, assert_holds, dragonfly,
                     exactly, fat_tree, gaps, invoke, logged_result, one_switch, parse_csv, rails, results)

SCALE_UP = {"bandwidth": "120GB/s", "latency": "400ns"}
GRID = {"shape": "grid", "rows": 2, "columns": 2, "links_in_row": 1, "links_in_column": 2}
LEAF_SPINE = {"shape": "leaf-spine", "leaves": 3, "spines": 2}
FABRICS = {
    "one tier": fat_tree(7, tiers=1),
    "two tiers at 3:1": fat_tree(14, 8, oversubscription=3),
    "three tiers": fat_tree(16, 4, cable_latency={"spine_core": "170ns"}),
    "minimal wiring": fat_tree(13, 8, wiring="minimal"),
    "three ports each": fat_tree(9, 10, ports_per_accelerator=3, oversubscription=4),
    "shared NICs": fat_tree(4, 6, accelerators_per_server=4, ports_per_server=2, scale_up=SCALE_UP),
    "servers without scale-up": fat_tree(5, 8, accelerators_per_server=3),
    "shared spines": rails(7, 2, 8, oversubscription=3, scale_up=SCALE_UP, efficiency=0.9),
    "isolated rails": rails(5, 3, 4, spines="isolated", scale_up=SCALE_UP),
    "dragonfly": dragonfly(4, 2, 2, 2, cable_latency={"global": "500ns"}),
    "dragonfly of grids": dragonfly(3, 4, 1, 1, 2, group=GRID),
    "dragonfly+": dragonfly(3, 3, 2, 2, 2, group=LEAF_SPINE, ports_per_accelerator=2),
}
POWERS_OF_TWO = ["three tiers", "shared NICs", "dragonfly"]  # of ranks
LARGE_FABRICS = {  # 1,024 ranks each
    "fat tree": fat_tree(1024, 16),
    "rails": rails(128, 8, oversubscription=3, scale_up=SCALE_UP),
    "dragonfly": dragonfly(16, 8, 8, 4, 2, cable_latency={"global": "500ns"}),
}
PACINGS = ["rendezvous", "lockstep"]
CONDITIONS = list(itertools.product(["packed", "spread", "random"], ["static", "ecmp"]))


def seeded_cases(name):
    """Every algorithm on that fabric under both pacings. Placement and policy take turns from fabric to fabric."""
    draw = random.Random(name)
    for turn, (collective, pacing) in enumerate(itertools.product(ALGORITHMS, PACINGS), list(FABRICS).index(name)):
        placement, policy = CONDITIONS[turn % len(CONDITIONS)]
        # A large buffer gives the pipelines hundreds of steps, over which rendezvous lets rounding grow.
        most = 6 if collective in ("all-reduce", "broadcast", "reduce") and pacing == "rendezvous" else 10
        job = {"collective": collective, "placement": placement,
               "algorithms": [one for one in ALGORITHMS[collective] if one != "swing" or name in POWERS_OF_TWO],
               "sizes": int(10 ** draw.uniform(3, most))}
        if draw.random() < 0.5:
            job["reduce_rate"] = "70GB/s"
        routing = {"policy": policy, **({"connections": draw.choice([1, 1, 2])} if policy == "ecmp" else {})}
        yield {**FABRICS[name], "routing": routing, "job": job, "bound": True,
               "simulation": {"pacing": pacing, "seed": draw.randrange(1000)}}


def policy_cases(policy, engine):
    """A contended job under lockstep on each fabric that the policy can route on that engine."""
    job = {"algorithms": ["ring", "rabenseifner"], "sizes": 1_000_003, "placement": "random"}
    cases = [{**fabric, "routing": {"policy": policy, "per": "flow"}, "job": job,
              "simulation": {"pacing": "lockstep", "engine": engine}} for fabric in FABRICS.values()]
    cases = list(filter(accepts, cases))
    if not cases:
        assert "routing.file" in invoke("run", one_switch(2), f"routing.policy={policy}", status=2).stderr
        pytest.skip("this policy needs a file, and has tests of its own")
    return cases


def rows_and_links(experiment, *settings):
    rows = results(experiment, *settings, options=["--links", "links.csv"])
    return rows, parse_csv(Path("links.csv").read_text())


def assert_same_times(row, other_row):
    expected = {key: row[key] for key in ("algorithm", "verdict", "transfers", "bottleneck")}
    # A gap term is a difference of two times, so it is only as exact as they are.
    terms = {key: pytest.approx(row[key], rel=1e-9, abs=1e-9 * row["simulated_s"])
             for key in row if key.startswith("gap_")}
    assert_holds(other_row, simulated_s=exactly(row["simulated_s"]), **expected, **terms)


def assert_same_answers(experiment, one, other):
    """Two lists of settings give the same rows and link totals. Returns the rows of each."""
    rows, links = rows_and_links(experiment, *one)
    other_rows, other_links = rows_and_links(experiment, *other)
    assert len(rows) == len(other_rows) > 0 and len(links) == len(other_links) > 0
    for row, other_row in zip(rows, other_rows):
        assert_same_times(row, other_row)
        assert row["peak_flows_per_link"] == other_row["peak_flows_per_link"]
    for link, other_link in zip(links, other_links):
        assert other_link == {**link, "bytes": exactly(link["bytes"]), "busy_s": exactly(link["busy_s"])}
    return rows, other_rows


def assert_engines_agree(experiment, *settings):
    simgrid, flow = assert_same_answers(experiment, [*settings, "simulation.engine=simgrid"],
                                        [*settings, "simulation.engine=flow"])
    assert (simgrid[0]["engine"], flow[0]["engine"]) == ("simgrid", "flow")
    return flow


@pytest.mark.parametrize("name", FABRICS)
def test_the_engines_agree(name):
    rows = [row for case in seeded_cases(name) for row in assert_engines_agree(case)]
    # On one switch only the tree, whose ranks send to several peers at once, shares a link.
    others = [row for row in rows if row["algorithm"] != "double-binary-tree"]
    assert any(row["gap_contention_s"] > 0 for row in others if row["algorithm"] != "bucket") == (name != "one tier")


@pytest.mark.simgrid
@pytest.mark.parametrize("policy", POLICIES)
def test_the_engines_agree_under_every_policy(policy):
    for case in policy_cases(policy, "simgrid"):
        assert_engines_agree(case)


@pytest.mark.parametrize("policy", POLICIES)
def test_the_flow_engine_agrees_with_the_reference_under_every_policy(policy):
    for case in policy_cases(policy, "flow"):
        reference.assert_agrees(*logged_result(case, "rabenseifner", 1_000_003, "simulation.pacing=rendezvous"))


@pytest.mark.parametrize("name, algorithm, pacing", [
    ("fat tree", "recursive-doubling", "lockstep"),
    ("rails", "hierarchical-ring", "lockstep"),
    ("dragonfly", "ring", "lockstep"),
])
def test_the_engines_agree_at_1024_ranks(name, algorithm, pacing):
    (row,) = assert_engines_agree(LARGE_FABRICS[name], f"job.algorithms={algorithm}", "job.sizes=1GiB",
                                  "job.placement=random", "routing.policy=ecmp", f"simulation.pacing={pacing}")
    assert row["ranks"] == 1024 and gaps(row)["contention"] > 0


def test_a_chaotic_ring_agrees_flow_for_flow_in_its_early_steps():
    """Out of step on shared links, each step magnifies the rounding of the last, until no two programs agree."""
    def early_ends(engine):
        _, flows, _ = logged_result(fat_tree(64, 8, oversubscription=3), "ring", "16MiB", "job.placement=random",
                                    "simulation.seed=34", f"simulation.engine={engine}")
        return {(flow["step"], flow["src"]): flow["end_s"] for flow in flows if flow["step"] < 32}

    ends = early_ends("simgrid")
    assert len(ends) == 32 * 64 and early_ends("flow") == exactly(ends)


def test_the_engines_agree_out_of_step_at_256_ranks():
    (row,) = assert_engines_agree(fat_tree(256, 16), "job.algorithms=rabenseifner", "job.sizes=1GiB",
                                  "job.placement=random", "routing.policy=ecmp")
    assert gaps(row)["contention"] > 0


def test_events_a_femtosecond_apart_are_two_instants_on_both_engines():
    # Merged, they would make `adaptive` choose other paths.
    fabric = {"kind": "fat-tree", "servers": 44, "accelerators_per_server": 2, "switch": {"ports": 8},
              "oversubscription": 3, "scale_up": {"bandwidth": "450GB/s"}}
    job = {"algorithms": "ring", "sizes": 1, "placement": "random"}
    run = answer("run", {"fabric": fabric, "job": job, "routing": {"policy": "adaptive", "per": "flow"},
                         "simulation": {"engine": "both", "seed": 20898}})
    assert run["results"][0]["verdict"] == "explained" and "engines" not in json.dumps(run["explanations"])


def test_the_engines_agree_where_the_flow_engine_fetches_ahead():
    # That begins above 8,192 flows.
    job = {"algorithms": "recursive-doubling", "sizes": "1MiB"}
    simgrid, flow = (answer("run", {**fat_tree(8448), "job": job, "routing": {"policy": "ecmp"},
                                    "simulation": {"engine": engine}})["results"][0] for engine in ("simgrid", "flow"))
    assert simgrid["gap_contention_s"] > 0
    assert flow["simulated_s"] == pytest.approx(simgrid["simulated_s"], rel=1e-9, abs=0)


def test_both_tells_a_chaotic_ring_from_a_defect():
    case = ["job.algorithms=ring", "job.sizes=16MiB", "simulation.seed=34", "simulation.engine=both"]
    fabric = fat_tree(64, 8, oversubscription=3)
    chaotic = answer("run", fabric, *case, "job.placement=random")
    assert chaotic["results"][0]["verdict"] == "explained"
    assert "this replay is chaotic" in json.dumps(chaotic["explanations"])
    assert "chaotic" not in json.dumps(answer("run", fabric, *case)["explanations"])


def test_both_fails_the_check_just_where_the_engines_differ():
    """The engines round differently, and a tolerance of 0 makes that a difference."""
    experiment = {**FABRICS["two tiers at 3:1"], "routing": {"policy": "ecmp"},
                  "job": {"algorithms": TEXTBOOK, "sizes": [0, 1_000_003, GIB], "placement": "random"}}
    simgrid, flow = ([row["simulated_s"] for row in results(experiment, f"simulation.engine={engine}")]
                     for engine in ("simgrid", "flow"))
    strict = ["simulation.engine=both", "simulation.tolerance=0"]
    rows = json.loads(invoke("run", experiment, *strict, options=["--format", "json"], status=1).stdout)["results"]
    assert [row["verdict"] == "mismatch" for row in rows] == [a != b for a, b in zip(simgrid, flow)]
    assert "the engines differ" in invoke("run", experiment, *strict, status=1).stdout

    rows = results(experiment, "simulation.engine=both", "simulation.tolerance=1e-9")
    assert [(row["engine"], row["simulated_s"]) for row in rows] == [("both", time) for time in simgrid]


def ecmp_paths(algorithm, *settings):
    """The paths that each pair of ranks took, on three tiers with 16 cores."""
    _, flows, _ = logged_result(fat_tree(128, 8), algorithm, MIB, "routing.policy=ecmp", "simulation.engine=flow",
                                *settings)
    paths = defaultdict(list)
    for flow in flows:
        paths[flow["src"], flow["dst"]].append(flow["links"])
    return paths


def test_under_ecmp_a_pair_keeps_its_path():
    paths = ecmp_paths("rabenseifner")
    assert len(paths) == 128 * 7
    assert all(halving == doubling for halving, doubling in paths.values())
    assert ecmp_paths("rabenseifner", "simulation.engine=simgrid") == paths
    assert ecmp_paths("recursive-doubling") == {pair: taken[:1] for pair, taken in paths.items()}


def test_the_routing_seed_changes_the_paths():
    first, second = (ecmp_paths("recursive-doubling", f"simulation.seed={{routing: {seed}}}") for seed in (1, 2))
    # XOR 16, 32 and 64 leave the pod: 384 pairs, of which 1 in 16 keeps its core by chance, so 24 +- 5.
    kept = [first[a, b] == second[a, b] for a, b in first if a ^ b >= 16]
    assert len(kept) == 384 and 5 <= sum(kept) <= 48
    assert ecmp_paths("recursive-doubling", "simulation.seed={routing: 1, placement: 7, faults: 7}") == first


@pytest.mark.parametrize("seed", range(3))
def test_ecmp_uses_every_core(seed):
    # Were a spine to hash as its leaf does, only 4 of the 16 cores would carry anything. Each should get 24 +- 5 pairs.
    paths = ecmp_paths("recursive-doubling", f"simulation.seed={seed}")
    switches = [link.split(":")[0] for (path,) in paths.values() for link in path.split()]
    assert all(5 <= switches.count(f"core{core}") <= 48 for core in range(16))


@pytest.mark.parametrize("connections", [1, 3])
@pytest.mark.parametrize("algorithm", TEXTBOOK)
def test_the_flow_engine_agrees_with_the_reference_under_ecmp(algorithm, connections):
    row, flows, links = logged_result(FABRICS["two tiers at 3:1"], algorithm, 1_000_003, "simulation.engine=flow",
                                      "job.placement=random", "routing.policy=ecmp",
                                      f"routing.connections={connections}")
    assert len(flows) == connections * row["transfers"]
    reference.assert_agrees(row, flows, links)


def test_131072_gpus_run_all_four_algorithms():
    p, servers, scale_up = 131_072, 16_384, 450e9
    rows = {row["algorithm"]: row for row in results(CONFIGS / "rails-131072.yaml")}
    # At radix 128 a leaf has 64 servers and a pod 512. So of the partners XOR 1 to 65,536, three are in the server,
    # six under the leaf, three in the pod and five across the cores. No two transfers share a link.
    latencies = (3 * 1 + 6 * 1.3 + 3 * 1.9 + 5 * 2.5) * US
    ring_step = 2.5 * US + GIB / p / LINK
    expected = {
        "ring": (2 * (p - 1), 2 * (p - 1) * ring_step),
        "hierarchical-ring": (14 + 2 * (servers - 1), 14 * (US + GIB / 8 / scale_up) + 2 * (servers - 1) * ring_step),
        "rabenseifner": (34, 2 * (latencies + GIB * 7 / 8 / scale_up + GIB * (1 / 8 - 1 / p) / LINK)),
        "recursive-doubling": (17, latencies + 3 * GIB / scale_up + 14 * GIB / LINK),
    }
    assert rows.keys() == expected.keys()
    for algorithm, (steps, time) in expected.items():
        assert_holds(rows[algorithm], ranks=p, transfers=steps * p, simulated_s=exactly(time), peak_flows_per_link=1)


def row_and_peak_bytes(experiment, *settings):
    """A process inherits its parent's peak memory, so a bare interpreter starts this one."""
    starter = "import os, sys; print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"
    done = subprocess.run([sys.executable, "-S", "-c", starter, PROGRAM, "run", *arguments_for(experiment, settings),
                           "--format", "csv"], capture_output=True, text=True, check=True)
    *table, kibibytes = done.stdout.splitlines()
    (row,) = parse_csv("\n".join(table))
    return row, int(kibibytes) * 1024


@pytest.mark.parametrize("engine, ranks, allowance", [("flow", 1024, 2), ("simgrid", 192, 40)])
def test_memory_does_not_grow_with_transfers(engine, ranks, allowance):
    """The same ranks and links, out of step. The allowance, in bytes, is too little to keep a transfer in."""
    settings = [f"simulation.engine={engine}", "simulation.fast_forward=false", "routing.policy=ecmp", "job.sizes=1GiB"]
    short, short_peak = row_and_peak_bytes(fat_tree(ranks, 16), *settings, "job.algorithms=recursive-doubling")
    long, long_peak = row_and_peak_bytes(fat_tree(ranks, 16), *settings, "job.algorithms=ring")
    assert long["transfers_replayed"] == 2 * ranks * (ranks - 1) > 50 * short["transfers_replayed"]
    assert long_peak - short_peak < allowance * long["transfers_replayed"]
