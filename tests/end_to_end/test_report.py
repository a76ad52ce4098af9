"""The page of figures."""
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from drawings import drawn, figures, heights, legend, on_page, points, report, texts, ticks
from support import (CONFIGS, GIB, MIB, ROOT, TEXTBOOK, answer, dragonfly, exactly, fabricheck, fat_tree, invoke,
                     one_switch, rails)
from sweeps import seeds, sweep, swept, table

STORED = ROOT / "tests" / "stored" / "format-1"
HOSTILE = """<script>alert(1)</script>"'&,$(x)$"""
JOB = {"job": {"algorithms": TEXTBOOK, "sizes": ["1KiB", "1MiB", "1GiB"]}, "simulation": {"engine": "flow"}}


def made_up(rows, **fields):
    """A run's JSON with these rows."""
    return {"schema": 1, "version": "0", "experiment": {}, "closed_form": {"switches": 10}, "results": rows, **fields}


def row(size, model, simulated, algorithm="ring", **fields):
    return {"algorithm": algorithm, "size_bytes": size, "model_s": model, "simulated_s": simulated, **fields}


def two_nodes(name="leaf0", to=1):
    return [{"algorithm": name, "size_bytes": 8, "edges": [{"from": 0, "to": to, "cables": 1, "load": 1}],
             "nodes": [{"name": name, "tier": tier, "count": 1} for tier in ("leaf", "spine")]}]


def test_a_run_and_its_json_give_the_same_page_which_opens_with_the_results():
    run = answer("run", {**dragonfly(5, 4, 2, 1), **JOB}, options=["--report", "page.html"])
    direct = Path("page.html").read_text()
    assert list(on_page(report(run))) == ["time", "bandwidth", "gap", "fabric-1", "fabric-2", "fabric-3", "counts"]
    assert Path("page.html").read_text() == direct
    assert set(re.findall(r'\w+://[^"]*|\bsrc=|url\((?!#)|href="(?!#|data:)|@import', direct)) == {
        "http://www.w3.org/2000/svg", "http://www.w3.org/1999/xlink"}
    order = [direct.index(part)
             for part in ("dragonfly, with 40 endpoints", "static", "<table", "Explanations", "<svg")]
    assert order == sorted(order)


def test_older_and_smaller_inputs():
    assert list(on_page(report(STORED / "run.json"))) == ["time", "bandwidth", "gap", "counts"]
    assert on_page(report(STORED / "sweep"))
    assert list(figures(answer("size", {**fat_tree(16), **JOB}))) == ["time", "counts"]


@pytest.mark.parametrize("form, start", [("svg", b"<?xml"), ("pdf", b"%PDF"), ("png", b"\x89PNG")])
def test_files_are_a_column_wide_and_the_same_each_time(form, start):
    Path("run.json").write_text(json.dumps(made_up([row(8, 1, 2)])))
    for folder in ("one", "two"):
        fabricheck("report", "run.json", "--figures", folder, "--format", form)
    data = Path(f"one/time.{form}").read_bytes()
    assert data.startswith(start) and data == Path(f"two/time.{form}").read_bytes()
    assert {"svg": b'width="240.94', "pdf": b"/MediaBox [ 0 0 240.94", "png": (1003).to_bytes(4, "big")}[form] in data


def test_times_and_bandwidths():
    rows = [row(2**10, 1e-5, 3e-5, measured_s=7e-5, busbw_GBps=2), row(GIB, 0.02, 0.5, measured_s=2, busbw_GBps=45)]
    time, bandwidth = (figures(made_up(rows))[name] for name in ("time", "bandwidth"))
    assert heights(time, "ring predicted") == [1e-5, 1e-5, 0.02, 0.02]  # too far apart for a line, so two strokes
    assert points(time, "ring simulated") == [(2**10, 3e-5), (GIB, 0.5)] and len(drawn(time, "ring simulated")) == 2
    assert points(time, "measured") == [(2**10, 7e-5), (GIB, 2)]
    assert heights(bandwidth, "ring simulated") == [2, 45] and heights(bandwidth, "measured")[1] == 45 * 0.5 / 2
    assert dict(zip(ticks(time), time.axes[0].get_xticks()))["1 MiB"] == MIB
    assert dict(zip(ticks(time, "y"), time.axes[0].get_yticks()))["1 ms"] == pytest.approx(1e-3)


def test_one_size_gives_bars():
    time = figures(made_up([row(MIB, 1, 2), row(MIB, 3, 4, "tree")]))["time"]
    assert [drawn(time, f"{name} {kind}")[0][0].get_width() for name in ("ring", "tree")
            for kind in ("predicted", "simulated")] == [1, 2, 3, 4]
    assert "1 MiB" in texts(time)


def test_twelve_series_differ_in_colour():
    time = figures(made_up([row(size, 1, 2, f"a{n}") for n in range(12) for size in (1, 2)]))["time"]
    assert len({drawn(time, f"a{n} simulated")[0].get_color() for n in range(12)}) == 12


def test_the_line_rates_of_a_rank_and_of_a_server():
    job = {"algorithms": "hierarchical-ring", "sizes": ["1MiB", "1GiB"]}
    figure = figures(answer("run", {**rails(4, 8, scale_up={"bandwidth": "450GB/s"}), "job": job}))["bandwidth"]
    assert [heights(figure, f"line rate of a {whose}'s ports")[0] for whose in ("rank", "domain")] == [50, 400]
    assert "line_rate" not in answer("run", {**rails(1, 8, scale_up={"bandwidth": "450GB/s"}), "job": job})


@pytest.mark.parametrize("command", ["size", "run"])
def test_the_predicted_line_follows_the_formula_between_two_sizes(command):
    result = answer(command, {**one_switch(8), **JOB, "job": {"algorithms": "ring", "sizes": ["1KiB", "1GiB"]}})
    assert points(figures(result)["time"], "ring predicted") == [
        (2**n, exactly(14 * 1e-6 + 14 / 8 * 2**n / 50e9)) for n in range(10, 31)]


@pytest.mark.parametrize("limit", ["12ms", "1.5 * best_simulated_s"])
def test_a_search_draws_its_constraint(limit):
    found = answer("search", {**one_switch(2), "job": {"algorithms": "ring", "sizes": "100MB"},
                              "sweep": {"fabric.link_speed": ["50G", "100G"]},
                              "search": {"minimise": "endpoints", "subject_to": f"simulated_s <= {limit}"}})
    assert points(figures(found)["pareto"], f"simulated_s <= {limit}")[0][0] == exactly(
        0.012 if limit == "12ms" else 1.5 * (0.008 + 2e-6))


def test_a_long_step_has_a_line_for_each_axis_and_no_boxes():
    timeline = figures(answer("run", CONFIGS / "training.yaml"))["timeline"]
    assert ticks(timeline, "y")[:5] == ["stage 0", "tensor", "data", "pipeline", "stage 1"]
    assert drawn(timeline, "stage 0 compute") and not drawn(timeline, "stage 0 passes")


def ring_loads(fabric, **more):
    job = {"algorithms": "ring", "sizes": "1GiB"}
    return answer("run", {**fabric, **JOB, "job": job, **more})


@pytest.mark.parametrize("fabric", [fat_tree(16, 4), fat_tree(1024, 16), dragonfly(5, 4, 2, 1), dragonfly(40, 8, 1, 5)])
def test_the_load_map_hides_no_cable_and_no_load(fabric):
    run = ring_loads(fabric)
    (loads,), (result,) = run["link_loads"], run["results"]
    assert sum(edge["cables"] for edge in loads["edges"]) == run["closed_form"]["links"]
    # Each rank's own link carries 2 (p - 1) / p of the buffer.
    own = 2 * (1 - 1 / result["ranks"]) * GIB / 50e9 / result["simulated_s"]
    assert max(edge["load"] for edge in loads["edges"]) == pytest.approx(own, rel=1e-6)


def test_a_dragonfly_is_labelled_by_its_groups():
    for fabric, labels in [(dragonfly(5, 4, 2, 1), [f"g{n}" for n in range(5)]),
                           (dragonfly(40, 8, 1, 5), [f"g{n}–{n + 1}" for n in range(0, 40, 4)])]:
        assert [text for text in texts(figures(ring_loads(fabric))["fabric-1"]) if text.startswith("g")] == labels


def test_dead_cables_are_marked():
    (links,) = drawn(figures(ring_loads(fat_tree(32, 8), faults=[{"switch": "spine1"}]))["fabric-1"], "links")
    assert [url for url, (_, dashes) in zip(links.get_urls(), links.get_linestyles()) if dashes] == [
        f"#tip:leaf{n} – spine1: 0 flows at once, load 0%, 0 of 1 cables alive" for n in range(8)]
    assert "3 of 4 alive" in texts(figures(ring_loads(fat_tree(32, 16), faults=[{"cables": 1}]))["fabric-1"])


def test_the_link_that_the_explanation_names_is_marked_and_darkest():
    # All four ranks of a leaf cross its one uplink at once, in the last steps.
    run = answer("run",
                 {**fat_tree(8, 5, oversubscription=4), "job": {"algorithms": "recursive-doubling", "sizes": GIB}})
    (loads,), figure = run["link_loads"], figures(run)["fabric-1"]
    assert f"{loads['blamed']['link']}, was shared by 4 flows" in " ".join(run["explanations"])
    assert [edge["peak_flows"] for edge in loads["edges"]] == [4, 4, 1, 1] and loads["blamed"]["edge"] in (0, 1)
    assert loads["blamed"]["link"] in texts(figure)
    brightness = [sum(colour[:3]) for colour in drawn(figure, "links")[0].get_edgecolors()]
    assert brightness[-1] == min(brightness) < brightness[0]


def test_gap_terms_stack_on_both_sides_of_zero():
    # Of a predicted 2 s these are -10%, 25% and 50%, and their sum is 65%.
    gap = figures(made_up([row(MIB, 2, 3.3, gap_latency_s=-0.2, gap_late_s=0.5, gap_contention_s=1)]))["gap"]
    assert [(bar.get_x(), bar.get_width()) for term in ("latency", "late", "contention")
            for bar in drawn(gap, term)[0]] == [(0, -10), (0, 25), (25, 50)]
    assert points(gap, "sum") == [(65, 0)]


def test_a_count_that_differs_is_marked_unless_it_is_an_imports():
    counts = figures(made_up([], graph={"switches": 12}))["counts"]
    assert "10 ≠ 12" in texts(counts) and points(counts, "graph") == [(12, 0)]
    assert "10 / 12" in texts(figures(made_up([], graph={"switches": 12}, counts_verdict=None))["counts"])


@pytest.mark.parametrize("rows, expected", [
    ([row(0, 0, 0)], ["counts"]),
    ([row(0, 1e-6, 1e-6), row(1, 1, 1)], ["time", "counts"]),
    ([row(8, 1e-300, 1e300), row(2**53, 1e-50, 1e50, gap_late_s=1e50)], ["time", "gap", "counts"])])
def test_zeros_single_points_and_extremes(rows, expected):
    assert [name for name, figure in figures(made_up(rows)).items() if texts(figure)] == expected


def test_sweep_errors_are_means_over_seeds_and_failed_points_are_listed():
    sweep(swept({"fabric.servers": [4, 8, 1000], **seeds(5)}))  # 4 ports cannot join 1,000 servers
    page = report("out")
    assert list(on_page(page)) == ["time-fabric.servers", "error-fabric.servers", "power-fabric.servers", "seeds"]
    means = [sum(r["error"] for r in table() if r["fabric.servers"] == servers) / 5 for servers in (4, 8)]
    assert heights(figures("out")["error-fabric.servers"], "") == pytest.approx(means)
    assert [item.text.split(":")[0] for item in page.iter("li")] == [f"Point {n}" for n in range(10, 15)]


def test_collectives_do_not_share_a_figure():
    job = {"algorithms": "recursive-doubling", "sizes": "1GiB"}
    sweep({**one_switch(6), **JOB, "job": job, "sweep": {"job.collective": ["all-reduce", "all-gather"]}})
    own = figures("out")
    assert len(own) == 2 * len(table()) == 4
    for result in table():
        assert own[f"time-algorithm-{result['collective']}"].axes[0].patches[0].get_height() == result["simulated_s"]


@pytest.mark.parametrize("axes", [{}, {"job.algorithms": ["ring", "recursive-doubling"]}])
def test_the_winner_by_size_and_ranks(axes):
    # Recursive doubling takes log2 p steps of n bytes, and the ring 2(p - 1) steps of n / p.
    job = {"algorithms": ["ring", "recursive-doubling"], "sizes": ["1KiB", "1GiB"]}
    sweep({**one_switch(4), **JOB, "job": job, "sweep": {"fabric.servers": [4, 8], **axes}})
    assert {cell.get_url() for cell in figures("out")["winner-all-reduce"].axes[0].patches} == {
        f"#tip:{ranks} ranks, {winner} in 1 of 1" for ranks in (4, 8)
        for winner in ("1 KiB: recursive-doubling", "1 GiB: ring")}


def hostile_run():
    return made_up([row(8, 1, 2, HOSTILE, verdict=HOSTILE, busbw_GBps=1)], experiment={"name": HOSTILE},
                   version=HOSTILE, findings=[HOSTILE], claims=[{"name": HOSTILE}], link_loads=two_nodes(HOSTILE))


def test_names_stay_text():
    page = report(hostile_run())
    assert page.find(".//h1").text == page.find(".//li").text == page.find(".//td").text == HOSTILE
    assert HOSTILE in [title.text for title in on_page(page)["fabric-1"].findall(".//{*}title")]
    assert HOSTILE in on_page(page)["time"].itertext()
    assert ["alert" in script.text for script in page.findall(".//{*}script")] == [False]


@pytest.mark.parametrize("name", ["$x^2$", r"\$ $\bad$", "_hidden", "a\x01b", "链路"])
def test_a_name_is_no_formula(name):
    time = figures(made_up([row(size, 1, 2, name) for size in (1, 2)]))["time"]
    assert name.replace("\x01", "\ufffd") in texts(time) and len(legend(time)) == 3


def test_100_000_rows_stay_under_5_mb_and_keep_their_outlier():
    rows = [row(int(1000 * 1.0002**i), 1e-3, 1e-3 * (2 + i % 7), f"a{i % 10}", busbw_GBps=1 + i % 13)
            for i in range(100_000)]
    rows[50_000]["simulated_s"] = 10
    page = on_page(report(made_up(rows, explanations=["a sentence " * 5] * 100_000)))
    assert Path("page.html").stat().st_size < 5_000_000 and list(page) == ["time", "bandwidth", "counts"]
    assert "10 s" in page["time"].itertext()


@pytest.mark.parametrize("text, cause", [
    ("", "not the JSON"), ("[]", "not the JSON"), ('{"schema": 1}', "not what `run`"),
    (json.dumps(made_up([], schema=2)), "schema 2"), (json.dumps(made_up([3])), "not the JSON"),
    (json.dumps(made_up([], link_loads=two_nodes(to=2))), "ends at no node")])
def test_a_failed_report_leaves_the_old_page(text, cause):
    Path("run.json").write_text(text)
    Path("page.html").write_text("old")
    assert cause in fabricheck("report", "run.json", "-o", "page.html", status=2).stderr
    assert Path("page.html").read_text() == "old"
    assert sorted(os.listdir()) == ["page.html", "run.json"]


def test_a_failed_run_leaves_the_old_page():
    Path("page.html").write_text("old")
    done = invoke("run", fat_tree(1000, 4), options=["--report", "page.html"], status=2)
    assert "experiment.yaml" in done.stderr
    assert Path("page.html").read_text() == "old"


@pytest.mark.parametrize("command", ["run", "search"])
@pytest.mark.parametrize("python, cause", [("absent", "No such file"), (sys.executable, "no matplotlib here")])
def test_a_missing_python_or_module_is_named_before_any_work(monkeypatch, command, python, cause):
    Path("lacking").mkdir()
    Path("lacking/matplotlib.py").write_text("raise ImportError('no matplotlib here')")
    monkeypatch.setenv("PYTHONPATH", "lacking")
    monkeypatch.setenv("FABRICHECK_PYTHON", python)
    experiment = {**one_switch(4), "search": {"minimise": "switches"}}
    done = invoke(command, experiment, options=["--report", "page.html"], status=2)
    assert cause in done.stderr and "python3-matplotlib" in done.stderr and done.stdout == ""
    assert invoke(command, experiment).stdout


def test_a_matplotlibrc_wins_even_with_matplotlibs_own_defaults():
    Path("matplotlibrc").write_text("font.size: 10\ntext.usetex: True\n")
    assert {"10px"} == set(re.findall(r"\b\d+px",
                                      ElementTree.tostring(on_page(report(made_up([])))["counts"]).decode()))


def test_no_module_of_the_current_folder_is_run():
    Path("jinja2.py").write_text("raise ImportError")
    assert on_page(report(made_up([])))


def test_a_page_is_no_pdf_and_an_experiment_no_result():
    assert "--figures DIR --format pdf" in invoke("run", one_switch(4), options=["--report", "a.pdf"], status=2).stderr
    assert "run FILE --report" in fabricheck("report", "experiment.yaml", "-o", "page.html", status=2).stderr


def test_chromium_shows_the_page_and_offers_each_figure():
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser:
        (pytest.fail if os.environ.get("FABRICHECK_REQUIRE_ALL") == "1" else pytest.skip)("no chromium on PATH")
    names = list(on_page(report(hostile_run())))
    done = subprocess.run(
        [browser, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", f"--user-data-dir={Path('profile').resolve()}",
         *(["--no-sandbox"] if os.geteuid() == 0 else []), "--dump-dom", Path("page.html").resolve().as_uri()],
        capture_output=True, text=True, timeout=300, check=True)
    assert re.findall(r'<a download="([^"]+)\.svg" href="blob:', done.stdout) == names
    assert len(names) == 4 and "<h1>&lt;script&gt;alert(1)" in done.stdout
