"""The user's own figures, those that a sweep has anyway, and the columns and options that serve them."""
import json
import random
from pathlib import Path
from xml.etree import ElementTree

import pytest

from drawings import drawn, figures, heights, legend, on_page, points, read_page, texts, ticks
from support import GIB, MIB, answer, fabricheck, fat_tree, invoke, one_switch, parse_csv, rails, setting
from sweeps import recorded, seeds, sweep, swept, table

RING = {**one_switch(4), "job": {"algorithms": ["ring"], "sizes": ["1MiB", "1GiB"]}, "simulation": {"engine": "flow"}}
BY_SPEED = {**RING, "sweep": {"fabric.servers": [2, 4, 8], "fabric.link_speed": ["1.6T", "200G"]}}
TIME = {"x": "ranks", "y": "simulated_s"}


def own(figure):
    return figures("out", figure)["figure-1"]


def near(values):
    """Without the latency."""
    return pytest.approx(values, rel=1e-3)


def test_a_ring_and_a_claim_are_drawn_at_their_times():
    claims = {"half": {"predicts": "simulated_s", "formula": "(p-1)/p*m/beta"}}
    sweep({**BY_SPEED, "claims": claims})
    figure = own({**TIME, "where": {"size_bytes": "1GiB", "fabric.link_speed": "25GB/s"}})
    halves = {p: (p - 1) / p * GIB / 25e9 for p in (2, 4, 8)}
    assert points(figure, "") == [(p, near(2 * half)) for p, half in halves.items()]
    assert heights(figure, "half (claim)") == near(list(halves.values()))
    assert "Simulated time (ms)" in texts(figure)
    assert dict(zip(ticks(figure, "y"), figure.axes[0].get_yticks()))["40"] == pytest.approx(0.04)


def test_a_claim_is_drawn_in_a_run():
    claims = {"mine": {"predicts": "model_s", "formula": "m/1e9"}}
    time = figures(answer("run", {**RING, "claims": claims}))["time"]
    assert heights(time, "ring mine (claim)")[::2] == [MIB / 1e9, GIB / 1e9]


@pytest.mark.parametrize("ys", [["simulated_s", "model_s"], ["model_s", "simulated_s"]])
def test_the_formula_is_dashed_and_a_simulation_solid_in_every_figure(ys):
    job = {"algorithms": "ring", "sizes": ["1MiB", "2MiB"]}
    both = figures(answer("run", {**RING, "job": job}), {"x": "size_bytes", "y": ys})
    assert [drawn(both[figure], name)[0].get_linestyle() for figure, name in [
        ("figure-1", ""), ("time", "ring simulated"), ("figure-1", "predicted"), ("time", "ring predicted")]] == [
        "-", "-", "--", "--"]


def test_whatever_else_varies_gets_curves_of_its_own():
    sweep(BY_SPEED)
    assert legend(own(TIME)) == [f"link speed {speed}, {size}" for speed in ("200 Gb/s", "1,600 Gb/s")
                                 for size in ("1 MiB", "1 GiB")]
    assert len(drawn(own({"x": "ranks", "y": "switches"}), "")) == 1  # neither changes it


def test_a_sweep_holds_the_size_and_plots_power_only_against_what_changes_it():
    sweep({**RING, "sweep": {"fabric.servers": [2, 4], "fabric.switch.latency": ["1ns", "1us"]}})
    built_in = figures("out")
    assert [name for name in built_in if not name.startswith("error")] == [
        "time-fabric.servers", "time-fabric.switch.latency", "time-size"]  # one switch and copper draw the same
    figure = built_in["time-fabric.servers"]
    assert "1 GiB" in texts(figure)
    assert heights(figure, "latency 1ns") == near([2 * (p - 1) / p * GIB / 50e9 for p in (2, 4)])


@pytest.mark.parametrize("seed", range(3))
def test_the_line_is_the_mean_over_seeds_and_the_band_their_range(seed):
    sizes = sorted(random.Random(seed).sample(range(5, 9), 3))
    sweep(swept({"fabric.servers": sizes, "routing.connections": [1, 2], **seeds(6)}))
    figure = own({**TIME, "y_from_zero": False, "series": "routing.connections"})
    for connections, band in zip((1, 2), figure.axes[0].collections, strict=True):
        times = {p: [r["simulated_s"] for r in table() if (r["ranks"], r["routing.connections"]) == (p, connections)]
                 for p in sizes}
        assert heights(figure, f"connections {connections}") == pytest.approx([sum(t) / 6 for t in times.values()])
        assert set(map(tuple, band.get_paths()[0].vertices)) == {(p, end(times[p])) for p in sizes
                                                                 for end in (min, max)}


def test_designs_are_neither_joined_by_a_line_nor_lost_by_holding_their_size():
    designs = {name: {"fabric.servers": servers, "job.sizes": servers * MIB} for name, servers in zip("abc", (2, 4, 8))}
    sweep({**RING, "sweep": {"design": designs, "fabric.link_speed": ["200G"]}})
    assert legend(own({**TIME, "where": {"fabric.link_speed_gbps": 200}})) == ["a", "b", "c"]
    assert ticks(figures("out")["time-design"]) == ["a", "b", "c"]


def test_maps_on_an_axis_have_short_labels():
    fabrics = [{"kind": "fat-tree", "accelerators": 16},
               {"kind": "rail-optimised", "spines": "shared", "accelerators": 16, "accelerators_per_server": 1}]
    sweep({**RING, "sweep": {"fabric": fabrics, "faults": [[], [{"rank": 0, "delay": "1ms"}]]}})
    figure = own({"x": "fabric", "y": "simulated_s", "series": "faults", "where": {"size_bytes": GIB}})
    assert ticks(figure) == ["fat-tree", "rail-optimised"]
    assert legend(figure) == ["faults none", "rank 0, delay 1ms"]


def test_a_figure_is_saved_at_its_printed_width_and_text_stays_text():
    label = "<b>&\"$x$"
    Path("run.json").write_text(json.dumps(answer("run", {**RING, "figures": [
        {"name": "mine", "x": "size_bytes", "y": ["simulated_s", "model_s"], "width": "3in", "x_label": label}]})))
    fabricheck("report", "run.json", "--figures", "saved")
    svg = ElementTree.parse("saved/mine.svg").getroot()
    assert svg.get("width") == "216pt" and svg.get("viewBox").split()[2] == "216" and label in svg.itertext()
    assert all(" 8px" in text.get("style") for text in svg.iterfind(".//{*}text"))


def test_figures_can_change_after_a_sweep_without_running_it_again():
    sweep({**BY_SPEED, "figures": [{**TIME, "name": "first"}]})
    sweep({**BY_SPEED, "figures": [{**TIME, "name": "second"}]})
    assert list(figures("out"))[:2] == ["second", "time-fabric.servers"]
    sweep(BY_SPEED)
    assert list(figures("out"))[0] == "time-fabric.servers"
    assert recorded() == list(range(6))


@pytest.mark.parametrize("command, name", [("run", "time"), ("search", "pareto"), ("sweep", "pareto")])
def test_a_figure_does_not_displace_the_built_in_one_of_its_name(command, name):
    experiment = {**RING, "search": {"minimise": "switches"}, "figures": [{**TIME, "name": name, "x_label": "Mine"}]}
    if command == "sweep":
        invoke("search", experiment, options=["--out", "result"])
    both = figures("result" if command == "sweep" else answer(command, experiment))
    assert "Mine" in texts(both[name]) and "Mine" not in texts(both[f"{name}-built-in"])


def test_sized_sweeps_and_searches_have_figures():
    prices = {"switch": 100, "transceiver": 0, "fibre": 0, "copper": 0, "nic": 0}
    experiment = {**RING, "fabric": {"kind": "fat-tree", "servers": 4, "prices": prices},
                  "sweep": {"fabric.servers": [64, 128]}, "figures": [{"x": "fabric.servers", "y": "cost"}]}
    for result in (answer("size", experiment), answer("search", experiment, "search.minimise=cost", options=["--all"])):
        assert points(figures(result)["figure-1"], "") == [(64, 100), (128, 600)]


@pytest.mark.parametrize("command, y, path, values, bytes_sent", [
    ("search", "simulated_s", "job.sizes", ["1GB", "2GB"], [1.5e9, 3e9]),
    ("search", "simulated_s", "job.collective", ["all-reduce", "all-gather"], [3e9, 1.5e9]),
    ("size", "model_s", "job.collective", ["all-reduce", "all-gather"], [3e9, 1.5e9])])
def test_a_search_or_a_sized_sweep_averages_no_axis_of_the_job(command, y, path, values, bytes_sent):
    experiment = {**RING, "job": {"algorithms": "ring", "sizes": "2GB"}, "search": {"minimise": "switches"},
                  "sweep": {"fabric.link_speed": ["8G", "16G"], path: values},
                  "figures": [{"x": "fabric.link_speed", "y": y}]}
    figure = figures(answer(command, experiment, options=["--all"] * (command == "search")))["figure-1"]
    for name, sent in zip(legend(figure), bytes_sent, strict=True):
        assert heights(figure, name) == near([sent / rate for rate in (1e9, 2e9)])


@pytest.mark.parametrize("pattern", ["{} three-tier fabric, with {} servers and adaptive routing",
                                     "three-tier-fat-tree-{}-of-many-leaves-{}-with-adaptive-routing-on",
                                     "threetierfattreeofmanyleaves{}{}withadaptiveroutingon"])
def test_long_labels_stay_apart_and_inside_a_narrow_figure(pattern):
    designs = {pattern.format(kind, n): {"fabric.servers": n} for kind in "AB" for n in (2, 4)}
    sweep({**RING, "sweep": {"design": designs}})
    bars, curves = own({"x": "design", "y": "endpoints"}), own({"x": "size_bytes", "y": "simulated_s",
                                                                "series": "design"})
    assert len(set(ticks(bars))) == 4
    assert [name.replace(" ", "") for name in legend(curves)] == [name.replace(" ", "") for name in designs]
    for figure in (bars, curves):
        figure.draw_without_rendering()
        assert figure.bbox_inches.padded(0.01).count_contains(figure.get_tightbbox().corners()) == 4


def test_a_legend_tells_keys_of_one_name_apart():
    sweep({**RING, **rails(2, 2, scale_up={"bandwidth": "450GB/s"}), "sweep": {
        "fabric.switch.latency": ["100ns", "1us"], "fabric.scale_up.latency": ["1us", "2us"]}})
    figure = own({"x": "fabric.scale_up.latency", "y": "simulated_s", "where": {"size_bytes": "1MiB"}})
    assert legend(figure) == ["switch latency 100ns", "switch latency 1us"]


def test_a_compute_rate_has_its_unit():
    step = {"model": {"layers": 1, "hidden": 64, "ffn": 64, "heads": 1}, "sequence": 64, "batch": {"global": 4}}
    sweep({**one_switch(4), "workload": {"training": step}, "sweep": {"workload.training.flops": ["100T", "500T"]}})
    figure = own({"x": "workload.training.flops", "y": "simulated_s"})
    assert ticks(figure) == ["100", "500"] and "Training flops (TFLOP/s)" in texts(figure)


@pytest.mark.parametrize("change, words", [
    ({"y": "simulated"}, "no column 'simulated'; the nearest column is 'simulated_s'"),
    ({"y": "algorithm"}, "a number in algorithm"),
    ({"y": ["simulated_s", "power_w"]}, "different units"),
    ({"y": "gap_late_s", "y_scale": "log"}, "a logarithmic axis cannot show"),
    ({"where": {"size_bytes": "1GB"}}, "no row has size_bytes '1GB'; the values are 1 MiB, 1 GiB"),
    ({"where": {"ranks": []}}, "takes a value"),
    ({"width": 85}, "needs a unit of length"),
    ({"name": "../up"}, "it names a file"),
    ({"serie": "ranks"}, "the nearest known key is 'series'")])
def test_a_figure_that_cannot_be_drawn_is_an_error(change, words):
    sweep(RING)
    assert words in fabricheck("report", "out", "-o", "page.html", "--set", setting("figures", [{**TIME, **change}]),
                               status=2).stderr


def test_a_bad_figure_costs_a_run_neither_its_results_nor_its_page():
    done = invoke("run", {**RING, "figures": [{"x": "ranks", "y": "nothing"}]},
                  options=["--report", "page.html", "--format", "csv"], status=2)
    assert len(parse_csv(done.stdout)) == 2 and "time" in on_page(read_page())


def test_axes_with_units_end_the_tables_as_numbers():
    axes = {"fabric.link_speed": ["1.6T", "200G"], "fabric.switch.latency": ["20ns"], "fabric.switch.power": ["1.5kW"]}
    experiment = {**RING, "job": {"algorithms": "ring", "sizes": 8}, "sweep": axes}
    found = json.loads(sweep(experiment, "--format", "json").stdout)
    printed = [parse_csv(invoke(command, experiment, "search.minimise=power_w", options=["--format", "csv"]).stdout)
               for command in ("size", "search")]
    for rows in (table(), table("summary.csv"), found["results"], found["summary"], *printed):
        assert [list(row.items())[-3:] for row in rows] == [
            [("fabric.link_speed_gbps", speed), ("fabric.switch.latency_s", pytest.approx(20e-9)),
             ("fabric.switch.power_w", 1500)] for speed in (1600, 200)]


def test_the_small_messages():
    sweep(BY_SPEED)
    other = {**BY_SPEED, "routing": {"policy": "ecmp"}}
    assert "routing.policy is not set there and 'ecmp' here" in sweep(other, status=2).stderr
    assert "nearest" not in invoke("run", RING, "job.algorithms=sharp", status=2).stderr
    hosts = invoke("run", fat_tree(4), 'job.placement={hosts: "node[0-70000]"}', status=2).stderr
    assert "more than the 4 hosts that there are" in hosts
    invoke("sweep", BY_SPEED, options=["--output", "other"])
    fabricheck("report", "other", "--out", "page.html")
    invoke("export", RING, options=["--as", "dot", "--out", "fabric.dot"])
    assert "time-size" in on_page(read_page()) and Path("fabric.dot").stat().st_size > 0
