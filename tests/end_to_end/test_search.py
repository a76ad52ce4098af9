"""`search` finds what replaying every point and sorting would."""
import itertools
import json
import random
from pathlib import Path

import pytest

from support import answer, dragonfly, fabricheck, fat_tree, invoke, parse_csv, setting

AXES = ["design", "fabric.link_speed", "fabric.oversubscription"]
STUDY = {
    "fabric": {"accelerators": 64, "accelerators_per_server": 4, "switch": {"ports": 12},
               "scale_up": {"bandwidth": "450GB/s"},
               "prices": {"switch": 3500, "transceiver": {"200G": 35, "400G": 60}, "fibre": 5, "copper": 15, "nic": 0}},
    "routing": {"policy": "ecmp"},
    "job": {"algorithms": ["hierarchical-ring", "rabenseifner"], "sizes": ["1MiB", "1GiB"]},
    "simulation": {"engine": "flow"},
    "sweep": {"design": {"tree": {"fabric.kind": "fat-tree"},
                         "rails": {"fabric.kind": "rail-optimised", "fabric.spines": "shared"},
                         "small": {"fabric.kind": "fat-tree", "fabric.switch.ports": 2}},
              "simulation.seed": [1, 2, 3], "fabric.link_speed": ["200G", "400G"],
              "fabric.oversubscription": [1, 2, 3, 5]},
    "search": {"minimise": "cost", "subject_to": ["simulated_s <= 20ms"]},
}


def search(*settings, options=(), status=0):
    return answer("search", STUDY, *settings, options=options, status=status)


def limits(*constraints):
    return setting("search.subject_to", list(constraints))


def swept_designs():
    """For each design that can be built: its first point, its counts and each algorithm's longest time."""
    invoke("sweep", STUDY, options=["--out", "swept"])
    designs = {}
    for row in parse_csv(Path("swept/results.csv").read_text()):
        if row["status"] == "ok":
            design = designs.setdefault(tuple(row[axis] for axis in AXES), {**row, "times": {}})
            design["times"][row["algorithm"]] = max(design["times"].get(row["algorithm"], 0), row["simulated_s"])
    return [{**design, "time": min(design["times"].values())} for design in designs.values()]


def test_the_winner_is_that_of_the_full_sweep():
    designs = swept_designs()
    draw = random.Random(1)
    winners = set()
    for _ in range(25):
        time, watts = draw.choice(designs)["time"] * 1.0001, draw.choice(designs)["power_w"] + 1
        objective = draw.choice(["cost", "power_w", "simulated_s"])
        passing = [design for design in designs if design["time"] <= time and design["power_w"] < watts]
        expected = min(passing, key=lambda design: design["time" if objective == "simulated_s" else objective],
                       default=None)
        best = search(f"search.minimise={objective}", limits(f"simulated_s <= {time}s", f"power_w < {watts / 1e6}MW"),
                      options=["-j", draw.randint(1, 4)], status=0 if passing else 1)["best"]
        assert (best and (best["point"], best["simulated_s"])) == (expected and (expected["point"], expected["time"]))
        winners.add(best and best["point"])
    assert len(winners) > 4 and None in winners


def test_it_stops_at_the_first_that_passes_and_says_why_the_cheaper_fail():
    found = search(options=["-j", "1"])
    assert found == search(options=["-j", "4"])
    best, designs = found["best"], found["designs"]
    assert best in designs and len(designs) == 24 and list(best)[:4] == ["point", *AXES]
    built = [design for design in designs if design["design"] != "small"]
    assert {design["outcome"] for design in designs if design not in built} == {"unbuildable"}
    cheaper = [design for design in built if design["objective"] < best["objective"]]
    assert cheaper and all(design["outcome"] == "fails" and "not <= 20ms" in design["reason"] for design in cheaper)
    assert {design["outcome"] for design in built if design["objective"] > best["objective"]} == {"not replayed"}
    table = invoke("search", STUDY).stdout
    assert f"best: point {best['point']}, design {best['design']}" in table and "8 unbuildable" in table
    assert all(design["reason"] in table for design in cheaper)


def test_a_prediction_rules_nothing_out():
    """The formula prices every transfer at the oversubscribed beta, but those of a ring stay under their leaves."""
    thin = ["sweep.fabric.oversubscription=[5]", "job.algorithms=ring", "routing.policy=static"]
    assert min(row["model_s"] for row in answer("size", STUDY, *thin, "sweep.job.sizes=[1GiB]")["points"]
               if row["model_s"]) > 0.2
    assert search(*thin, limits("simulated_s < 50ms"))["best"]["simulated_s"] < 0.05


def test_the_pareto_front():
    designs = swept_designs()
    front = {design["point"] for design in designs if not any(
        other["cost"] <= design["cost"] and other["time"] <= design["time"] * (1 + 1e-9)
        and (other["cost"] < design["cost"] or other["time"] < design["time"] * (1 - 1e-9)) for other in designs)}
    found = search(options=["--all", "--report", "page.html", "--out", "out"])
    assert {design["point"] for design in found["designs"] if design["on_front"]} == front and len(front) > 1
    assert "not replayed" not in {design["outcome"] for design in found["designs"]}
    Path("found.json").write_text(json.dumps(found))
    fabricheck("report", "found.json", "-o", "of-json.html")
    fabricheck("report", "out", "-o", "of-folder.html")
    for page in ("page.html", "of-json.html", "of-folder.html"):
        assert '<figure id="pareto" class="wide"><h2>Pareto front' in Path(page).read_text()


def journals(folder):
    return sorted(Path(folder).glob("points-*"))


def test_a_folder_keeps_the_replays_for_another_search_and_for_a_sweep():
    first = search(options=["--out", "out", "-j", "1"])
    kept = journals("out")
    assert search(options=["--out", "out"]) == first == search()
    assert search(limits("simulated_s < 1s"), options=["--out", "out"])["best"]["outcome"] == "passes"
    assert sum(len(path.read_text().splitlines()) for path in kept) < 48
    for folder in ("out", "whole"):
        invoke("sweep", STUDY, options=["--out", folder])
    assert Path("out/results.csv").read_text() == Path("whole/results.csv").read_text()


def test_it_replays_nothing_after_the_shards_of_a_job_array():
    assert "sbatch" in invoke("search", STUDY, options=["--out", "out", "--slurm", "2"]).stdout
    for shard in ("0/2", "1/2"):
        fabricheck("sweep", "out/input.json", "--out", "out", "--shard", shard)
    kept = journals("out")
    assert search(options=["--out", "out"]) == search(options=["--all"])
    assert journals("out") == kept


def test_a_replay_that_is_cut_short_is_no_failure_of_its_design():
    slow = {"fabric": {"kind": "fat-tree", "servers": 8192}, "simulation": {"engine": "flow", "fast_forward": False},
            "job": {"algorithms": "ring", "sizes": "1GiB"}, "sweep": {"job.ranks": [8192, 2]},
            "search": {"minimise": "-p"}}
    found = answer("search", slow, options=["--time-limit", "1s"], status=3)
    assert [design["outcome"] for design in found["designs"]] == ["not replayed", "passes"]
    assert "not conclusive" in found["findings"][-1]


def test_a_design_that_faults_cut_in_two_fails():
    found = search("sweep.faults=[[{cable: 'node0.0:1'}], null]", limits("simulated_s < 1s"))
    first = min((design for design in found["designs"] if design["objective"]), key=lambda design: design["objective"])
    assert first["outcome"] == "fails" and "no live path" in first["reason"] and found["best"]["faults"] is None


def test_one_algorithm_must_meet_every_constraint():
    """The ring is the faster at the large size, and recursive doubling at the small one."""
    study = {"fabric": {"kind": "fat-tree", "servers": 32}, "job": {"sizes": [8, "1GiB"]},
             "search": {"minimise": "switches"}}
    both = limits("simulated_s < (m < 100 ? 1e-5 : 0.05)")
    answer("search", study, both, "job.algorithms=[ring, recursive-doubling]", status=1)
    answer("search", study, both, "job.algorithms=[ring, recursive-doubling]", "job.sizes=8")
    answer("search", study, both, "job.algorithms=[ring, recursive-doubling]", "job.sizes=1GiB")


def test_counts_are_the_graphs():
    study = {"fabric": {"kind": "rail-optimised", "servers": 95, "spines": "shared"}, "job": {"ranks": 2},
             "search": {"minimise": "100 * spine_switches + closed_form_spine_switches"}}
    assert answer("search", study)["best"]["objective"] == 1612


BY_SERVERS = ["fabric.accelerators=null", "fabric.accelerators_per_server=null", "fabric.servers=4"]


@pytest.mark.parametrize("more", [[], ["job.ranks=4"], ["sweep.fabric.servers=[4, 8]"], ["sweep.job.ranks=[2, 4]"],
                                  ["sweep.design={tree: {fabric.kind: fat-tree}, rails: {fabric.kind: rail-optimised, "
                                   "fabric.spines: shared, fabric.accelerators_per_server: 8}}"]])
def test_a_default_must_not_make_designs_differ_in_size(more):
    said = invoke("search", STUDY, *BY_SERVERS, *more, status=2).stderr
    assert "has 32 accelerators and that of point 0" in said and "fabric.accelerators_per_server" in said


@pytest.mark.parametrize("sizes", [["fabric.accelerators_per_server=4", "sweep.fabric.servers=[1, 8]"],
                                   ["sweep.fabric.accelerators_per_server=[1, 8]"],
                                   ["sweep.design={tree: {fabric.kind: fat-tree}, "
                                    "wide: {fabric.kind: fat-tree, fabric.accelerators_per_server: 8}}"]])
def test_the_sweep_itself_may_set_the_size(sizes):
    assert "accelerators, from 4 to 32" in invoke("search", STUDY, *BY_SERVERS, *sizes, limits("p > 0")).stdout


@pytest.mark.parametrize("tree, servers, status", [
    ({"fabric.accelerators": 4}, 4, 2), ({"fabric.servers": 4}, "4.0", 2), ({"fabric.servers": 4}, 5, 2),
    ({"fabric.accelerators": 32}, 4, 0), ({"fabric.servers": 32}, 4, 0)])
def test_sizes_that_are_given_in_different_ways_must_be_equal(tree, servers, status):
    rails = {"fabric.kind": "rail-optimised", "fabric.spines": "shared", "fabric.servers": servers}
    study = {"fabric": {"kind": "fat-tree"}, "job": {"algorithms": "ring", "sizes": 8},
             "sweep": {"design": {"tree": tree, "rails": rails}}, "search": {"minimise": "switches"}}
    assert ("accelerators and that of point 0" in invoke("search", study, status=status).stderr) == (status == 2)


def test_whole_groups_may_hold_more_than_the_job():
    fly = {key: value for key, value in dragonfly(0, 4, 2, 2)["fabric"].items() if key != "groups"}
    study = {"fabric": {"kind": "fat-tree", "accelerators": 20}, "search": {"minimise": "switches"},
             "sweep": {"fabric": [{"kind": "fat-tree", "accelerators": 20}, {**fly, "accelerators": 20}]}}
    assert [(one["accelerators"], one["ranks"]) for one in answer("search", study)["designs"]] == [(20, 20), (24, 20)]


ROUTINGS = {**fat_tree(8, 4), "job": {"algorithms": "ring", "sizes": "8MB"}, "simulation": {"engine": "flow"},
            "search": {"minimise": "simulated_s"}}


@pytest.mark.parametrize("settings, words", [
    pytest.param(["simulation.engine=simgrid", "sweep.routing.policy=[static, spray]"], "routing.policy",
                 marks=pytest.mark.simgrid),
    (["fabric={kind: fat-tree, servers: 4097}", "job.collective=all-to-all", "job.algorithms=direct",
      "sweep.job.ranks=[2, 4097]"], "limited to 4,096 ranks"),
    (["sweep.job.ranks=[2, 8]", "search.subject_to=simulated_s / (8 - p) < 1"], "has no value")])
def test_a_design_that_could_not_be_judged_does_not_lose(settings, words):
    for options in (["--out", "out"], ["--out", "out"]):  # the second reads the first's records
        found = answer("search", ROUTINGS, *settings, options=options, status=3)
        assert [design["outcome"] for design in found["designs"]] == ["passes", "not replayed"]
        assert "not conclusive" in found["findings"][-1] and words in found["findings"][-1]
    assert "best of those judged:" in invoke("search", ROUTINGS, *settings, status=3).stdout


def test_a_front_needs_every_design():
    dearer = ["search.minimise=link_speed",
              "sweep.design={a: {fabric.link_speed: 100G}, b: {job.ranks: 2}}",
              "search.subject_to=simulated_s / (p - 2) < 1"]
    assert answer("search", ROUTINGS, *dearer)["best"]["design"] == "a"
    assert answer("search", ROUTINGS, *dearer, options=["--all"], status=3)["best"]["design"] == "a"


@pytest.mark.parametrize("variant, outcome", [
    ({"job.ranks": 99}, "unbuildable"), ({"routing.cross_rail": "scale-up"}, "unbuildable"),
    ({"fabric.kind": "rail-optimised", "fabric.spines": "isolated"}, "unbuildable"),
    ({"job.ranks": 3, "job.algorithms": "hierarchical-ring"}, "unbuildable"),
    *(({"faults": [fault]}, "unbuildable") for fault in [{"switch": "spine9"}, {"cable": "leaf0:9"}, {"cables": 99}]),
    ({"faults": [{"switch": "leaf0"}]}, "fails")])
def test_a_design_that_does_not_fit_is_judged_and_loses(variant, outcome):
    found = answer("search", ROUTINGS, "fabric.servers=4", "fabric.accelerators_per_server=2",
                   setting("sweep.design", {"plain": {}, "odd": variant}))
    assert [design["outcome"] for design in found["designs"]] == ["passes", outcome]


def test_faults_that_fit_no_design_are_an_error():
    said = invoke("search", ROUTINGS, "faults=[{switch: spine99}]", "sweep.fabric.switch.ports=[4, 8]", status=2).stderr
    assert "no design can be replayed" in said and "'spine99'" in said


@pytest.mark.parametrize("spellings", [
    ["simulated_s <= 20ms", "simulated_s<=0.02 s", "20000us >= simulated_s", "simulated_s ≤ 2e-2s",
     "2 * simulated_s <= 40 ms",
     "simulated_s / 0.02 <= 100%"],
    ["bisection_gbps >= 6.4Tbps", "bisection_gbps >= 800 GB/s", "sustained_gbps > 199G", "beta_Bps >= 25GB/s"]])
def test_spellings_of_a_constraint(spellings):
    outcomes = [[design["outcome"] for design in search(limits(one))["designs"]] for one in spellings]
    assert all(a == b for a, b in itertools.pairwise(outcomes)) and "fails" in outcomes[0]


@pytest.mark.parametrize("change, words", [
    (limits("simulated_s <= 20"), ["search.subject_to.0:", "needs a unit", "20ms"]),
    (limits("cost < 1", "power_w < 1000000"), ["search.subject_to.1:", "needs a unit", "500kW"]),
    (limits("simulated_s <= 20kW"), ["is not a time"]),
    (limits("cost < 5M"), ["not a plain number"]),
    (limits("cost < 5,000,000"), ["comma"]),
    (limits("simulated_s"), ["not one comparison"]),
    (limits("1 < cost < 2"), ["not one comparison"]),
    (limits("cost < 1", "simulatd_s < 1ms"), ["search.subject_to.1:", "'simulated_s'"]),
    ("search.minimise=cots", ["search.minimise:", "'cost'"]),
    ("fabric.prices=null", ["search.minimise:", "fabric.prices"]),
    ("search=null", ["search:", "required"]),
    ("sweep.fabric.link_speed=[400G, 800]", ["fabric.link_speed:", "needs a unit", "design of point 4"]),
    ("faults=[{switch: nowhere}]", ["no design can be replayed", "'nowhere'"]),
])
def test_a_mistake_is_an_error(change, words):
    said = invoke("search", STUDY, change, status=2).stderr
    assert all(word in said for word in words), said


@pytest.mark.parametrize("page", ["experiment.yaml", "out/results.csv", "out/manifest.json"])
def test_the_page_replaces_nothing(page):
    invoke("search", STUDY, options=["--out", "out", "--report", page], status=2)


PARTLY = {"switch": 1000, "transceiver": {"400G": 600}, "fibre": 1, "copper": 1, "nic": 1}
UNPRICED = {**fat_tree(64, 16, prices=PARTLY),
            "job": {"ranks": 2}, "sweep": {"fabric.link_speed": ["400G", "800G"]}}


@pytest.mark.parametrize("question", [{"minimise": "cost"}, {"minimise": "simulated_s * closed_form_cost"},
                                      {"minimise": "switches", "subject_to": "graph_cost < 1e9"}])
def test_a_cost_needs_every_price(question):
    said = invoke("search", UNPRICED, setting("search", question), status=2).stderr
    assert "fabric.prices:" in said and "transceiver at 800 Gb/s" in said
    said = invoke("search", UNPRICED, setting("search", question), "fabric.prices.nic=null", status=2).stderr
    assert "nic, transceiver at 800 Gb/s" in said


def test_a_price_of_zero_is_a_price_and_other_questions_need_none():
    # 8 leaves and 4 spines, and 64 each of fibres, copper cables and NICs
    free = answer("search", UNPRICED, "search.minimise=cost", "fabric.prices.transceiver={400G: 600, 800G: 0}")
    assert (free["best"]["point"], free["best"]["objective"]) == (1, 12_000 + 3 * 64)
    assert answer("search", UNPRICED, "search.minimise=switches")["best"]["objective"] == 12


def test_a_power_needs_that_of_every_switch():
    slow = ["sweep.fabric.link_speed=[400G, 10G]", "search.minimise=power_w"]
    assert "set fabric.switch.power" in invoke("search", UNPRICED, *slow, status=2).stderr


@pytest.mark.parametrize("limit", ["20ms", "14ms", "1ms"])
def test_bounds_spare_replays_and_keep_the_answer(limit):
    settings = [f"search.subject_to=simulated_s <= {limit}", "sweep.fabric.oversubscription=[1, 5, 11]"]
    status = int(limit == "1ms")
    plain, bounded = (search(*settings, f"bound={flag}", status=status) for flag in ("false", "true"))
    assert [design["outcome"] for design in bounded["designs"]] == [design["outcome"] for design in plain["designs"]]
    assert bounded["best"] == plain["best"]
    assert any("so it was not replayed" in (design["reason"] or "") for design in bounded["designs"])


def test_a_bound_is_no_reason_against_a_least_time():
    assert "not replayed" not in str([design["reason"] for design in search(
        "search.subject_to=simulated_s >= 15ms", "job.sizes=1GiB", "bound=true")["designs"]])
