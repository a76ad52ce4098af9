"""Prices, the cost of a parts list, and the bill of materials."""
from pathlib import Path

import pytest

from graphs import exported
from support import CONFIGS, answer, dragonfly, fat_tree, invoke, parse_csv, rails

PRICES = {"switch": 1000, "spine": 3000, "transceiver": {"400G": 60, "0.8T": 110}, "fibre": 5, "copper": 15, "nic": 150,
          "watt": 2}
PRICED = fat_tree(1024, link_speed={"endpoint": "400G", "leaf_spine": "800G"}, prices=PRICES)
BILL = [("switch", "leaf", 800, 16, 16 * 1494, 16_000), ("switch", "spine", 800, 8, 8 * 1494, 24_000),
        ("copper", "endpoint", 400, 1024, 0, 15_360), ("transceiver", "leaf-spine", 800, 1024, 14_336, 112_640),
        ("fibre", "leaf-spine", 800, 512, 0, 2560), ("nic", "endpoint", 400, 1024, 0, 153_600),
        ("watt", None, None, 50_192, 0, 100_384)]
TOTAL = sum(line[-1] for line in BILL)


def test_al_fares():
    assert answer("size", CONFIGS / "al-fares-k48.yaml",
                  "fabric.prices={switch: 3000, copper: 0, nic: 0}")["closed_form"]["cost"] == 8_640_000


def test_the_bill():
    text = exported(PRICED, "parts")
    assert text.startswith("item,tier,speed_gbps,count,power_w,cost\n")
    assert [tuple(row.values()) for row in parse_csv(text)] == BILL


def test_every_parts_list_has_the_cost():
    built = answer("build", PRICED)
    assert [built[source]["cost"] for source in ("closed_form", "even", "graph")] == [TOTAL] * 3
    assert answer("build", built["experiment"])["graph"] == built["graph"]
    assert f"{TOTAL:,}" in invoke("size", PRICED).stdout
    invoke("sweep", PRICED, "job.ranks=2", options=["--out", "out"])
    assert {row["cost"] for row in parse_csv(Path("out/results.csv").read_text())} == {TOTAL}


def test_the_bill_is_of_the_graph():
    uneven = rails(95, 8, prices={**dict.fromkeys(PRICES, 0), "spine": 1})
    built = answer("build", uneven)
    assert (built["closed_form"]["cost"], built["graph"]["cost"]) == (12, 16)
    assert sum(row["cost"] or 0 for row in parse_csv(exported(uneven, "parts"))) == 16


def test_an_import_costs_the_same():
    Path("fabric.csv").write_text(exported(PRICED, "cables"))
    assert answer("build",
                  {"fabric": {"kind": "imported", "file": "fabric.csv", "prices": PRICES}})["graph"]["cost"] == TOTAL


def test_a_dragonflys_cost():
    # 12 switches, 24 + 18 copper cables and 3 optical ones
    fly = dragonfly(3, 4, 2, 1, prices={"switch": 1000, "copper": 1, "aoc": 100, "nic": 0})
    assert answer("build", fly)["graph"]["cost"] == 12_000 + 42 + 300


def test_without_prices_there_is_no_cost():
    assert "cost" not in answer("size", fat_tree(128))["closed_form"]
    assert {row["cost"] for row in parse_csv(exported(fat_tree(128), "parts"))} == {None}


def test_a_note_names_what_has_no_price():
    assert invoke("size", PRICED).stderr == ""
    said = invoke("size", PRICED, "fabric.prices.switch=null", "fabric.prices.nic=null",
                  "fabric.prices.transceiver={400G: 1}").stderr
    assert "no price in fabric.prices: leaf, transceiver at 800 Gb/s, nic. " in said


@pytest.mark.parametrize("item", ["switch", "transceiver", "fibre", "copper", "nic"])
def test_a_partial_sum_is_no_cost(item):
    partial = [f"fabric.prices.{item}=null", "job={ranks: 2, algorithms: ring, sizes: 8}"]
    for command in ("build", "run"):
        found = answer(command, PRICED, *partial)
        assert found["closed_form"]["cost"] is None and found["graph"]["cost"] is None
    assert "cost" not in invoke("size", PRICED, *partial).stdout
    invoke("sweep", PRICED, *partial, options=["--out", "out"])
    assert [row["cost"] for row in parse_csv(Path("out/results.csv").read_text())] == [None]
    for claim in ("{predicts: cost, formula: 1}", "{predicts: switches, formula: graph_cost}"):
        assert "fabric.prices: there is no cost" in invoke("build", PRICED, *partial, f"claims.c={claim}",
                                                           status=2).stderr


def test_watts_that_are_not_known_have_no_cost():
    slow = fat_tree(4, link_speed="1G", prices={"switch": 7, "copper": 0, "nic": 0})
    assert answer("size", slow)["closed_form"]["cost"] == 7
    assert answer("size", slow, "fabric.prices.watt=2")["closed_form"]["cost"] is None
    assert answer("size", slow, "fabric.prices.watt=2", "fabric.switch.power=10W")["closed_form"]["cost"] == 27
    assert parse_csv(exported(slow, "parts"))[0]["power_w"] is None


def test_one_speeds_price_can_be_swept():
    rows = answer("size", PRICED, "fabric.prices.transceiver={800G: 1}",
                  "sweep.fabric.prices.transceiver.800G=[110, 111]")["points"]
    assert [row["cost"] for row in rows] == [TOTAL, TOTAL + 1024]


@pytest.mark.parametrize("prices, words", [
    ("{switch: -1}", "negative"), ("{switch: $35000}", "not a number"), ("{switch: 35,000}", "without commas"),
    ("{nic: {400: 1}}", "needs a unit"), ("{nic: {400G: 1,500}}", "without commas"),
    ("{switch: {400G: 1}}", "one value"),
    ("{nic: {400G: 1, 50GB/s: 2}}", "given twice"), ("{fiber: 1}", "'fibre'")])
def test_bad_prices(prices, words):
    said = invoke("size", fat_tree(8), f"fabric.prices={prices}", status=2).stderr
    assert "fabric.prices" in said and words in said, said
