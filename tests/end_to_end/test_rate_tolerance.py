"""The approximation is off unless it is asked for, stays near the exact time, and is named in every output."""
import json
from pathlib import Path

import pytest

from support import answer, exactly, fabricheck, fat_tree, invoke, parse_csv, results
from sweeps import column, seeds, sweep, swept, table

CROWDED = {**fat_tree(96, 16, oversubscription=3), "routing": {"policy": "ecmp", "connections": 8},
           "job": {"algorithms": "rabenseifner", "sizes": "1GiB", "placement": "random"},
           "simulation": {"engine": "flow"}}
ONE_PERCENT = "simulation.rate_tolerance=1%"
LABEL = "approximate, with a rate tolerance of 1%"


def outputs(*settings):
    """The text of each."""
    files = {"--flows": "flows.csv", "--links": "links.csv", "--trace": "trace.json", "--report": "page.html"}
    options = [word for pair in files.items() for word in pair]
    texts = {"table": invoke("run", CROWDED, *settings, options=options).stdout}
    for form in ("csv", "json"):
        texts[form] = invoke("run", CROWDED, *settings, options=["--format", form]).stdout
    return {**texts, **{name: Path(name).read_text() for name in files.values()}}


def test_it_is_off_by_default():
    for name, text in outputs().items():
        assert "rate_tolerance" not in text and "approximate" not in text, name
    (exact,), (zero,) = results(CROWDED), results(CROWDED, "simulation.rate_tolerance=0")
    assert zero == {**exact, "rate_tolerance": 0}


def test_every_output_of_a_run_names_it():
    texts = outputs(ONE_PERCENT)
    for name in ("table", "json", "trace.json", "page.html"):
        assert LABEL in texts[name], name
    for name in ("csv", "flows.csv", "links.csv"):
        assert {list(row.items())[-1] for row in parse_csv(texts[name])} == {("rate_tolerance", 0.01)}, name
    assert json.loads(texts["json"])["results"][0]["rate_tolerance"] == 0.01
    Path("run.json").write_text(texts["json"])
    fabricheck("report", "run.json", "-o", "again.html")
    assert LABEL in Path("again.html").read_text()


def test_every_output_of_a_sweep_names_it():
    sweep(swept(seeds(3), simulation={"engine": "flow", "rate_tolerance": "1%"}))
    assert column("rate_tolerance") == 3 * [0.01]
    assert [row["rate_tolerance"] for row in table("summary.csv")] == [0.01]
    fabricheck("report", "out", "-o", "page.html")
    assert LABEL in Path("page.html").read_text()


def test_it_can_be_an_axis():
    sweep(swept({"simulation.rate_tolerance": [0, "1%"], **seeds(2)}))
    assert column("rate_tolerance") == [0, 0, 0.01, 0.01]
    assert [row["rate_tolerance"] for row in table("summary.csv")] == [0, 0.01]


@pytest.mark.parametrize("routing", ["{policy: ecmp, connections: 8}", "{policy: spray}"])
@pytest.mark.parametrize("tolerance", [0.01, 0.1])
def test_under_lockstep_the_time_stays_within_it(routing, tolerance):
    """Steps that begin together cannot magnify an error."""
    errors = []
    for seed in range(4):
        case = f"routing={routing}", f"simulation.seed={seed}", "simulation.pacing=lockstep"
        (exact,), (near,) = results(CROWDED, *case), results(CROWDED, *case, f"simulation.rate_tolerance={tolerance}")
        assert near["verdict"] == "explained"
        errors.append(abs(near["simulated_s"] / exact["simulated_s"] - 1))
    assert max(errors) < tolerance


@pytest.mark.parametrize("algorithm", ["rabenseifner", "recursive-doubling", "double-binary-tree"])
def test_the_audit_allows_for_it(algorithm):
    case = f"job.algorithms={algorithm}", "job.sizes=4MiB", "job.ranks=48", "simulation.fast_forward=false"
    (exact,), (near,) = results(CROWDED, *case), results(CROWDED, *case, "simulation.rate_tolerance=10%")
    assert near["verdict"] == "explained" and near["simulated_s"] != exactly(exact["simulated_s"])


def test_flows_that_share_nothing_stay_exact():
    case = fat_tree(16), "job.algorithms=ring", "job.sizes=1GiB", "simulation.engine=flow"
    assert answer("run", *case, ONE_PERCENT)["results"] == [{**results(*case)[0], "rate_tolerance": 0.01}]


@pytest.mark.parametrize("settings, words", [
    ([ONE_PERCENT, "simulation.engine=simgrid"], "set simulation.engine: flow"),
    ([ONE_PERCENT, "simulation.engine=both"], "set simulation.engine: flow"),
    (["simulation.rate_tolerance=0.5"], "at most 10%"),
    (["simulation.rate_tolerance=-1%"], ""),
])
def test_what_is_refused(settings, words):
    said = invoke("run", CROWDED, *settings, status=2).stderr
    assert "simulation.rate_tolerance" in said and words in said
