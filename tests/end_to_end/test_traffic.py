"""Synthetic traffic, and the fluid limits of the policies. The table of throughputs is from an independent program."""
import json
import re
import resource
import subprocess
from pathlib import Path

import pytest

from graphs import exported
from programs import refusal, row_of
from support import (GB, LINK, MS, PROGRAM, US, answer, assert_holds, dragonfly, exactly, fat_tree, gaps, hyperx,
                     invoke, one_switch,
                     parse_csv, results, setting, slim_fly, torus, traffic)
from sweeps import column, sweep

MESH, SMALL, LARGE = torus(8, 8, wrap=False), dragonfly(9, 4, 2, 2), dragonfly(33, 8, 4, 4)
THIN = fat_tree(48, 8, oversubscription=3, tiers=2)


def flows_of(experiment, *settings):
    invoke("run", experiment, *settings, options=["--flows", "flows.csv"])
    return parse_csv(Path("flows.csv").read_text())


@pytest.mark.parametrize("fabric, pattern, by, throughputs", [
    (torus(8, 8), "uniform", 0, {"spray": 1, "static": 1, "valiant": 0.50793651}),
    (torus(8, 8), "tornado", 0, {"spray": 1 / 3, "static": 1 / 3, "valiant": 0.5}),
    (torus(8, 8), "bit-complement", 0, {"spray": 0.35555556, "static": 0.5, "valiant": 0.5}),
    (torus(8, 8), "transpose", 0, {"spray": 0.61363636, "static": 0.25, "valiant": 0.53333333}),
    (torus(8, 8), "bit-reverse", 0, {"spray": 0.63157895, "static": 0.25, "valiant": 0.53333333}),
    (torus(8, 8), "incast", 0, {"spray": 0.063492063, "static": 0.03125, "valiant": 0.035010941}),
    (MESH, "uniform", 0, {"spray": 0.39663019, "static": 0.5, "valiant": 0.25396825}),
    (MESH, "transpose", 0, {"spray": 0.34408602, "static": 0.14285714, "valiant": 0.26666667}),
    (hyperx([4, 4], 4), "uniform", 0, {"spray": 1, "valiant": 0.53333333}),
    (hyperx([4, 4], 4), "shift", 16, {"spray": 0.25, "valiant": 0.5}),
    (slim_fly(5), "shift", 4, {"spray": 0.125, "valiant": 0.48076923}),
    (THIN, "uniform", 0, {"spray": 0.38095238}), (THIN, "shift", 6, {"spray": 1 / 3}),
    (SMALL, "uniform", 0, {"static": 1.0140845, "valiant": 0.5625}),
    (SMALL, "group-shift", 1, {"static": 0.125, "valiant": 0.4375}),
    (SMALL, "group-shift", 2, {"static": 0.125, "valiant": 0.29166667})])
def test_saturation_throughputs(fabric, pattern, by, throughputs):
    for policy, throughput in throughputs.items():
        row = row_of(traffic(fabric, policy, pattern=pattern, size=57600 * 1000, **({"by": by} if by else {})))
        assert row["saturation_throughput"] == pytest.approx(throughput, rel=1e-7), policy
        assert row["throughput"] <= row["saturation_throughput"]


@pytest.mark.parametrize("fabric, pattern, by, throughputs", [
    (slim_fly(5), "uniform", 0, {"spray": 0.96153846, "valiant": 0.49058085}),
    (slim_fly(8), "uniform", 0, {"spray": 0.96969697}),
    (slim_fly(9), "uniform", 0, {"spray": 0.92571429}), (slim_fly(19), "uniform", 0, {"spray": 0.87515152}),
    (LARGE, "uniform", 0, {"static": 1.0009479, "valiant": 0.515625}),
    (LARGE, "group-shift", 1, {"static": 0.03125, "valiant": 0.484375}),
    (LARGE, "group-shift", 4, {"spray": 0.03125, "valiant": 0.19375})])
def test_under_a_load_saturation_needs_no_replay(fabric, pattern, by, throughputs):
    """There no part of uniform traffic stays at its rank."""
    for policy, throughput in throughputs.items():
        experiment = traffic(fabric, policy, pattern=pattern, size="1MB", load="1%", duration="1s",
                             **({"by": by} if by else {}))
        (row,) = answer("size", experiment)["predictions"]
        part = 1 - 1 / row["ranks"] if pattern == "uniform" else 1
        assert row["saturation_throughput"] == pytest.approx(throughput * part, rel=1e-7), policy


def test_adaptive_gives_a_slow_uplink_its_part():
    experiment = {**traffic(fat_tree(64, 16), "adaptive", pattern="shift", by=8, size=GB),
                  "faults": [{"cable": "leaf0:9", "capacity": 0.5}]}
    assert row_of(experiment)["saturation_throughput"] == exactly(7.5 / 8)
    assert row_of(experiment, "routing.policy=spray")["saturation_throughput"] == exactly(0.5)
    assert row_of(experiment, "faults=null")["simulated_s"] == exactly(1.9 * US + GB / LINK)


def test_adaptive_weighs_by_the_maximum_flow_and_not_by_the_next_cable():
    """By way of b, 400 Gb/s can flow on over two narrow branches. By way of e, only 100."""
    Path("net.txt").write_text("a b 800\nb c 300\nb d 100\nc z 800\nd z 800\na e 800\ne f 800\nf z 100\n")
    fabric = {"fabric": {"kind": "graph", "file": "net.txt", "hosts_forward": True}}
    assert row_of(traffic(fabric, "adaptive", to="r == 0 ? 6 : -1", size=GB))["simulated_s"] == exactly(2.2 * US
                                                                                                        + GB / 62.5e9)


def test_ugal_stays_minimal_until_a_link_is_busier_than_the_ports():
    lone = traffic(SMALL, "ugal", to="r == 0 ? 8 : -1", size=GB)
    assert row_of(lone)["simulated_s"] == row_of(lone, "routing.policy=static")["simulated_s"]
    assert 0.4 < row_of(traffic(SMALL, "ugal", pattern="shift", by=8, size=GB))["saturation_throughput"] <= 0.5625
    assert row_of(traffic(SMALL, "ugal", pattern="uniform", size=72 * 10**6))["saturation_throughput"] > 0.85


@pytest.mark.parametrize("policy", ["adaptive", "valiant", "ugal"])
@pytest.mark.parametrize("fabric", [fat_tree(24, 6), torus(3, 4), MESH, hyperx([3, 3], 2), dragonfly(2, 3, 2, 1),
                                    dragonfly(4, 3, 1, 2, 2), slim_fly(3)])
def test_split_flows_conserve_their_bytes_beside_faults(fabric, policy):
    experiment = {**traffic(fabric, policy, pattern="permutation", size=GB),
                  "faults": [{"cables": 1}, {"cables": 2, "capacity": 0.3}]}
    ends = {}
    for cable in parse_csv(exported(fabric, "cables")):
        ends |= {f"{cable[a]}:{cable[a + '_port']}": (cable[a], cable[b]) for a, b in (("from", "to"), ("to", "from"))}
    for flow in flows_of(experiment):
        balance = dict.fromkeys((vertex for pair in ends.values() for vertex in pair), 0.0)
        for link, _, share in (hop.partition("*") for hop in flow["links"].split()):
            balance[ends[link][0]] -= float(share or 1)
            balance[ends[link][1]] += float(share or 1)
        assert {vertex.removesuffix(".0"): round(net, 9) for vertex, net in balance.items() if abs(net) > 1e-9} == {
            f"node{flow['src']}": -1, f"node{flow['dst']}": 1}


def test_valiant_runs_on_an_import():
    Path("cables.csv").write_text(exported(SMALL, "cables"))
    row = row_of(traffic({"fabric": {"kind": "imported", "file": "cables.csv"}}, "valiant", pattern="shift", by=8,
                         size=GB))
    assert 0.125 < row["saturation_throughput"] <= 0.5625


def test_simgrid_and_too_little_memory_name_the_remedy():
    experiment = traffic(LARGE, "valiant", pattern="uniform", size=GB)
    assert "write routing.per: flow" in refusal(experiment, "simulation.engine=simgrid")
    if b"__asan_init" in Path(PROGRAM).read_bytes():
        return  # the sanitizer needs all the address space
    done = subprocess.run([PROGRAM, "run", "-"], input=json.dumps(experiment), capture_output=True, text=True,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 * GB, 2 * GB)))
    assert done.returncode == 2 and "write routing.per: flow" in done.stderr


@pytest.mark.parametrize("keys, partners", [
    ({"pattern": "shift", "by": 11}, [2, 3, 4, 5, 6, 7, 8, 0, 1]),
    ({"pattern": "tornado"}, [4, 5, 6, 7, 8, 0, 1, 2, 3]),
    ({"pattern": "transpose"}, [None, 3, 6, 1, None, 7, 2, 5, None]), ({"pattern": "bit-complement"}, [2, None, 0]),
    ({"pattern": "bit-reverse"}, [None, 4, None, 6, 1, None, 3, None]), ({"pattern": "incast"}, [None, 0, 0]),
    ({"to": "xor(r, p/2)"}, [2, 3, 0, 1])])
def test_patterns(keys, partners):
    found = {flow["src"]: flow["dst"] for flow in flows_of(traffic(one_switch(len(partners)), size=8, **keys))}
    assert [found.get(rank) for rank in range(len(partners))] == partners


def test_a_permutation_is_one_cycle_from_the_seed():
    cycles = []
    for seed in (1, 1, 2):
        successors = {flow["src"]: flow["dst"] for flow in flows_of(traffic(one_switch(12), pattern="permutation",
                                                                            size=8), f"simulation.seed={seed}")}
        cycles.append([0])
        while successors[cycles[-1][-1]] != 0:
            cycles[-1].append(successors[cycles[-1][-1]])
    assert cycles[0] == cycles[1] != cycles[2] and {len(cycle) for cycle in cycles} == {12}


def test_each_size_is_a_row_that_claims_can_name():
    experiment = {**traffic(one_switch(5), pattern="incast", size=["1MB", "2MB"]),
                  "claims": {"port": {"predicts": "fct_p99_s", "formula": "alpha + (p - 1) * m / beta",
                                      "within": 1e-9}}}
    for row, size in zip(results(experiment), (1e6, 2e6), strict=True):
        time = US + 4 * size / LINK
        assert_holds(row, size_bytes=size, verdict="match", simulated_s=exactly(time), claim_port=exactly(time),
                     throughput=exactly(size / LINK / time), slowdown_mean=exactly(time / (US + size / LINK)))


@pytest.mark.parametrize("text, keys", [
    ("src,dst,bytes,start_s\n1,0,50000000,0\n2,0,50MB,0\n3,3,9,0\n3,0,5e7,0.004\n", {}),
    ("\ufeffDst;Src;Bytes;Start_s;note\r\n0;1;50000000;1;a\r\n0;2;50000000;1;b\r\n;;;;\r\n0;3;50000000;1.004;\r\n", {}),
    ("Nodes 4\nConnections 3\n1->0 id 1 start 0 size 50000000\n2->0 size 50000000\n3->0 start 4000 size 50000000\n",
     {"start_unit": "1us"}),
    ("3\n1 0 3 100 50000000 2\n2 0 3 100 50000000 2\n3 0 3 100 50000000 2.004\n", {})])
def test_files(text, keys):
    """Two messages share the port for 2 ms, and the third has it alone from 4 ms on."""
    Path("flows.txt").write_text(text)
    assert_holds(row_of(traffic(one_switch(4), file="flows.txt", **keys)), verdict="match", transfers=3,
                 simulated_s=exactly(US + 5 * MS),
                 fct_mean_s=exactly(US + 5 * MS / 3), fct_p50_s=exactly(US + 2 * MS))


def test_the_flows_of_a_run_replay_as_traffic():
    job = {**THIN, "job": {"algorithms": "rabenseifner", "sizes": "32MB", "ranks": 32}}
    flows_of(job)
    assert row_of(traffic(THIN, file="flows.csv"))["simulated_s"] == exactly(row_of(job)["simulated_s"])
    flows_of(job, "job.sizes=[1MB, 2MB]")
    assert "several algorithms or sizes" in refusal(traffic(THIN, file="flows.csv"))


@pytest.mark.parametrize("load", [0.3, 0.7])
@pytest.mark.parametrize("size", ["500KB", {"cdf": "sizes.txt"}])
def test_one_link_under_load_is_a_processor_sharing_queue(load, size):
    """The mean time of M/G/1 under processor sharing is that alone over 1 - load, whatever the sizes."""
    Path("sizes.txt").write_text("0 0\n200000 75\n3200000 100\n")
    row = row_of(traffic(one_switch(8), pattern="shift", size=size, load=load, duration="400ms"))
    assert_holds(row, model_s=exactly(US + 10 * US / (1 - load)), saturated=False, saturation_throughput=exactly(1),
                 fct_mean_s=row["simulated_s"])
    assert row["simulated_s"] == pytest.approx(row["model_s"], rel=0.04)
    assert row["throughput"] == pytest.approx(load, rel=0.02)
    assert row["transfers"] == pytest.approx(8 * load * 0.4 / (10 * US), rel=0.02)


def test_percentiles_are_those_of_the_messages_after_the_warm_up():
    experiment = traffic(THIN, "ecmp", pattern="uniform", size="100KB", load="10%", duration="2ms", warmup="500us")
    times = sorted(flow["end_s"] - flow["start_s"] for flow in flows_of(experiment) if flow["start_s"] >= 500 * US)
    run = answer("run", experiment)
    assert run["results"][0]["fct_mean_s"] == exactly(sum(times) / len(times))
    assert times[len(times) * 99 // 100 - 1] <= run["results"][0]["fct_p99_s"] <= times[len(times) * 99 // 100 + 1]
    assert run["completion_times"][0]["fct_s"][-1] == exactly(times[-1])


def test_past_saturation_a_row_has_its_throughput_and_no_time():
    experiment = traffic(one_switch(5), pattern="incast", size="50KB", load="60%", duration="10ms")
    run = answer("run", experiment)
    assert_holds(run["results"][0], saturated=True, model_s=None, simulated_s=None, fct_p99_s=None,
                 gap_contention_s=None,
                 saturation_throughput=exactly(0.25), throughput=pytest.approx(0.25, rel=0.02), verdict="explained")
    assert run["results"][0]["transfers"] < 10_000 + 2 * 4 * 66 and "past saturation" in str(run["explanations"])
    sweep({**experiment, "sweep": {"workload.traffic.load": ["10%", "60%"], "simulation.seed": [1, 2]}})
    assert [time is None for time in column("simulated_s")] == [False, False, True, True]


def test_a_search_fails_a_design_that_saturates():
    experiment = {**traffic(fat_tree(16, 8), "spray", pattern="shift", by=8, size="1MB", load="60%", duration="10ms"),
                  "sweep": {"fabric.oversubscription": [3, 1]},
                  "search": {"minimise": "switches", "subject_to": ["simulated_s < 1s"]}}
    assert {design["fabric.oversubscription"]: design["outcome"]
            for design in answer("search", experiment)["designs"]} == {3: "fails", 1: "passes"}


def test_a_neighbour_under_load_takes_its_part_of_the_port():
    """Under processor sharing, a long message gets what the arrivals leave."""
    neighbour = {"placement": {"accelerators": [0, 1]},
                 "workload": {"traffic": {"pattern": "shift", "size": "100KB", "load": "25%"}}}
    row = row_of({**traffic(one_switch(2), pattern="shift", size="3GB"), "neighbours": [neighbour]})
    assert gaps(row) == {"neighbours": pytest.approx(20 * MS, rel=0.04)}


def test_a_neighbour_can_saturate_the_job():
    neighbour = {"placement": {"accelerators": [0, 1]},
                 "workload": {"traffic": {"pattern": "shift", "size": "50KB", "load": "90%"}}}
    row = row_of({**traffic(one_switch(2), pattern="shift", size="50KB", load="90%", duration="5ms"),
                  "neighbours": [neighbour]})
    assert_holds(row, saturated=True, simulated_s=None, model_s=exactly(11 * US))


@pytest.mark.parametrize("keys, words", [
    ({"size": 8}, "exactly one of the keys"), ({"pattern": "transpose", "size": 8}, "a square number of ranks"),
    ({"pattern": "group-shift", "size": 8}, "needs the groups"),
    ({"pattern": "shift", "by": 6, "size": 8}, "nobody has anyone"),
    ({"to": "r + 1", "size": 8}, "for rank 5, 'r + 1' is 6"),
    ({"pattern": "shift", "size": 8, "load": 60, "duration": "1s"}, "as in 0.6 or 60%"),
    ({"pattern": "shift", "size": 8, "load": 0.5}, "duration: this key is required"),
    ({"pattern": "shift", "size": 8, "duration": "1s"}, "without a `load`"),
    ({"pattern": "shift", "size": GB, "load": 0.5, "duration": "1ms"}, "make this longer"), ("uniform", "write a map")])
def test_bad_keys(keys, words):
    assert words in refusal(one_switch(6), setting("workload.traffic", keys))


@pytest.mark.parametrize("key, text, words", [
    ("file", "src,dst,bytes\n0,1,8\n0,6,8\n", "f.txt:3: there is no rank 6"),
    ("file", "from,to,bytes\n", "no column src"),
    ("file", "src,dst,bytes,start_us\n", "start_s if it has the starts in seconds"),
    ("file", "src,dst,bytes\n0,1\n", "f.txt:2: this row has 2 cells"),
    ("file", "Nodes 2\n0->1 start 5 size 8\n", "write start_unit: 1ps or 1us"),
    ("file", "Nodes 2\n0->1 trigger 1 size 8\n", "write a GOAL file"),
    ("file", "2\n0 1 3 100 8 0\n", "counts 2 messages at its top, but has 1"),
    ("cdf", "10 0\n20 0.9\n", "must be 1 or 100"),
    ("cdf", "10 50\n5 100\n", "f.txt:2: neither the sizes"),
    ("cdf", "6 1 0\n", "a size in bytes and its cumulative share")])
def test_bad_files(key, text, words):
    Path("f.txt").write_text(text)
    keys = {"file": "f.txt"} if key == "file" else {"pattern": "shift", "size": {"cdf": "f.txt"}}
    assert words in refusal(traffic(one_switch(6), **keys))


@pytest.mark.parametrize("engine", ["flow", "both", "packet"])
@pytest.mark.parametrize("pattern, load, expected", [("incast", 0.5, 1 / 15), ("incast", 1, 1 / 15), ("shift", 1.5, 1)])
def test_throughput_counts_the_parts_of_unfinished_messages(engine, pattern, load, expected):
    """The busiest ports are full throughout, though few messages end."""
    (row,) = results(traffic(fat_tree(16), pattern=pattern, size="1MB", load=load, duration="1ms", warmup="0.5ms"),
                     f"simulation.engine={engine}")
    assert row["saturated"] and row["throughput"] == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("load, is_saturated", [(0.2, False), (0.5, True)])
def test_a_backlog_that_grows_is_saturation(load, is_saturated):
    """The job has 70% of each port, and its neighbour the rest or more."""
    def arrivals(part):
        return {"traffic": {"pattern": "shift", "size": "1MB", "load": part, "duration": "4ms"}}

    (row,) = results({**fat_tree(16), "workload": arrivals(0.7),
                      "neighbours": [{"workload": arrivals(load), "placement": {"accelerators": list(range(16))}}]})
    assert row["saturated"] == is_saturated


def test_a_run_too_short_to_settle_is_not_called_saturated():
    run = answer("run", traffic(torus(8, 8), "ugal", pattern="uniform", size="256KiB", load=0.6, duration="200us"))
    assert not run["results"][0]["saturated"] and "lengthen the duration" in str(run["explanations"])


def test_a_claim_fails_on_a_saturated_row():
    experiment = {**traffic(fat_tree(16), pattern="shift", size="1MB", load=1.5, duration="1ms"),
                  "claims": {"quick": {"predicts": "simulated_s", "formula": "1", "within": "1%"}}}
    assert re.search(r"quick .* saturated .* fails", invoke("run", experiment, status=1).stdout)


@pytest.mark.parametrize("title", ["t_start", "arrival_s", "t"])
def test_a_column_that_may_hold_the_starts_is_not_dropped(title):
    Path("m.csv").write_text(f"src,dst,bytes,{title}\n0,1,1000,1\n")
    assert "name the column" in invoke("run", traffic(fat_tree(4), file="m.csv"), status=2).stderr


def test_other_columns_are_named_as_ignored():
    Path("m.csv").write_text("src,dst,bytes,tag\n0,1,1000,1\n")
    assert "ignored: 'tag'" in invoke("run", traffic(fat_tree(4), file="m.csv")).stderr
    assert "start_unit" in invoke("run", traffic(fat_tree(4), file="m.csv", start_unit="1us"), status=2).stderr


@pytest.mark.parametrize("fabric, keys",
                         [(torus(8, 8), {"pattern": "tornado"}), (slim_fly(5), {"pattern": "shift", "by": 100}),
                          (hyperx([6, 6], 6), {"pattern": "shift", "by": 42})])
def test_ugal_gains_over_minimal_paths_on_direct_networks(fabric, keys):
    minimal, ugal = (results(traffic(fabric, policy, size="1GB", **keys))[0]["throughput"]
                     for policy in ("static", "ugal"))
    assert ugal > 1.1 * minimal
