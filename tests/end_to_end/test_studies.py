"""The figures of docs/studies.md are what the program gives, and each study's lesson follows from a derivation.

The links carry 50 GB/s, so a megabyte takes 20 us.
"""
import re
from collections import Counter

import pytest

from pages import sections_of, table_in
from support import MS, ROOT, STUDIES, US, answer, exactly, logged_result, results
from sweeps import sweep, table

SECTIONS = sections_of("studies.md")
TRAINING = "A training step on four fabrics"
CONFIG_OF = {title: ROOT / re.search(r"configs/studies/\S+\.yaml", text).group() for title, text in SECTIONS.items()}


def time_of(study, *settings):
    (row,) = results(STUDIES / f"{study}.yaml", *settings)
    return row["simulated_s"]


def test_the_page_has_every_study():
    assert sorted(CONFIG_OF.values()) == sorted(STUDIES.glob("*.yaml"))


@pytest.mark.parametrize("title", [title for title in SECTIONS if "| Options |" in SECTIONS[title]])
def test_the_figures_on_the_page(title):
    for line in table_in(SECTIONS[title]):
        (row,) = results(CONFIG_OF[title], *re.findall(r"`--set '?(.*?)'?`", line["Options"]))
        if "Throughput" in line:
            assert line["Throughput"] == f"{row['throughput']:.3f}", line
            continue
        if "Slowdown" in line:
            (alone,) = results(CONFIG_OF[title], *re.findall(r"`--set '?(.*?)'?`", line["Options"]), "neighbours=null")
            assert [line["Alone (ms)"], line["Beside it (ms)"], line["Slowdown"]] == [
                f"{alone['simulated_s'] / MS:.2f}", f"{row['simulated_s'] / MS:.2f}",
                f"{row['simulated_s'] / alone['simulated_s']:.1f}"]
            continue
        found = [f"{row[key] / MS:,.3f}" for key in ("model_s", "simulated_s")]
        assert [line["Predicted (ms)"], line["Simulated (ms)"], line["Peak flows"]] == [
            *found, str(row["peak_flows_per_link"])], line


def test_the_figures_of_the_training_study():
    sweep(CONFIG_OF[TRAINING])
    for line, row in zip(table_in(SECTIONS[TRAINING]), table(), strict=True):
        assert [line["Fabric"].lower().replace(" ", "-"), int(line["Switches"].split()[0]), line["Busiest tier"]] == [
            row["design"], row["switches"], row["busiest_tier"]]
        assert [line["Cost (millions)"], line["Predicted (s)"]] == [f"{row['cost'] / 1e6:.1f}", f"{row['model_s']:.3f}"]
        rounding = 0.02 if "chaotic" in (row["message"] or "") else 0.0002
        assert float(line["Simulated (s)"]) == pytest.approx(row["simulated_s"], rel=rounding)
        share = int(line["Network's share"].rstrip("%")) / 100
        assert share == pytest.approx(row["network_share"], abs=0.005 + rounding)


@pytest.mark.parametrize("ratio, placement, sharing", [(1, "packed", 1), (1, "spread", 1), (3, "packed", 1),
                                                       (3, "spread", 3)])
def test_oversubscription_costs_only_traffic_that_leaves_the_leaf(ratio, placement, sharing):
    # 94 steps of 25 MB. Spread, a leaf's 12 flows share 4 uplinks; packed, only one leaves.
    assert time_of("oversubscription", f"fabric.oversubscription={ratio}", f"job.placement={placement}") == exactly(
        94 * (1.9 * US + sharing * 500 * US))


def test_connections_even_out_collisions():
    times = []
    for connections in (1, 4, 16):
        row, flows, _ = logged_result(STUDIES / "ecmp.yaml", "ring", "1.6GB", f"routing.connections={connections}")
        # Flows of one size start together, so each of 62 steps lasts as long as its fullest link needs.
        most = max(Counter(link for flow in flows if flow["step"] == 0 for link in flow["links"].split()).values())
        assert row["simulated_s"] == exactly(62 * (1.9 * US + most / connections * MS))
        times.append(row["simulated_s"])
    assert times[0] > times[1] > times[2] > time_of("ecmp", "routing.policy=spray") == exactly(62 * (1.9 * US + MS))


def test_a_flat_ring_changes_rail_at_every_server():
    # 94 steps of 25 MB. Packed, 12 flows leave rail 3's leaf by 4 uplinks; spread, 3 leave each of four leaves.
    assert time_of("rails", "job.algorithms=ring") == exactly(94 * (1.9 + 3 * 500) * US)
    assert time_of("rails", "job.algorithms=ring", "job.placement=spread") == exactly(94 * (1.9 + 500) * US)
    # 6 steps of 300 MB inside the servers, and 22 of 25 MB along the rails: under one leaf, or over a spine.
    for placement, latency in (("packed", 1.3), ("spread", 1.9)):
        assert time_of("rails", "job.algorithms=hierarchical-ring", f"job.placement={placement}") == exactly(
            6 * (US + 300e6 / 450e9) + 22 * (latency + 500) * US)


def test_a_slow_cable_is_worse_than_a_dead_one():
    # 14 steps of 1 GB. Sprayed, four flows share three cables, or put a quarter each on a tenth of one.
    assert time_of("failed-cables", "routing.policy=spray") == exactly(14 * (US + 20 * MS * 4 / 3))
    assert time_of("failed-cables") == exactly(14 * (US + 40 * MS))
    for policy in ("static", "spray"):
        assert time_of("failed-cables", "faults.0.capacity=0.1", f"routing.policy={policy}") == exactly(
            14 * (US + 200 * MS))


def test_a_neighbour_costs_only_where_it_shares_a_link():
    assert time_of("neighbour") == exactly(2 * (US + 20 * MS))
    assert time_of("neighbour", "neighbours.0.placement.accelerators=[1, 2]") == exactly(2 * (US + 10 * MS))


def test_the_figures_of_the_four_families():
    rows = answer("size", STUDIES / "families.yaml")["points"]
    for i, line in enumerate(table_in(SECTIONS["Four families of one size"])):
        own = rows[4 * i:4 * i + 4]
        assert [line["Fabric"].lower().replace(" ", "-"), *list(line.values())[1:]] == [
            own[0]["design"], f"{own[0]['endpoints']:,}", str(own[0]["switches"]),
            f"{own[0]['cost'] / own[0]['endpoints']:,.0f}",
            *(f"{row['saturation_throughput'] + 1e-9:.2f}" for row in own)]


def test_the_twist_gains_what_a_linear_program_gives():
    plain, twisted = (results(STUDIES / "twist.yaml", "routing.policy=adaptive",
                              f"fabric.twist={twist}")[0]["saturation_throughput"] for twist in ("false", "true"))
    assert twisted / plain == pytest.approx(1.7454545, rel=1e-7)


def test_the_figures_of_the_bounds_study():
    """Ranks that contend out of step may depend on rounding."""
    sweep(CONFIG_OF["How far from the bound"])
    shown = [float(cell) for line in table_in(SECTIONS["How far from the bound"]) for cell in list(line.values())[1:]]
    assert [row["bound_ratio"] for row in table()] == pytest.approx(shown, rel=0.02)
    assert [row["bound_s"]
            for row in table() if row["algorithm"] == "ring"] == exactly([2 * 31 / 32 * 2**32 / 400e9] * 8)
