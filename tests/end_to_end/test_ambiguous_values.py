"""A value that people write with two meanings is refused, in a file, under --set and on a sweep's axis."""
from pathlib import Path

import pytest

from support import answer, exactly, fat_tree, invoke, setting
from sweeps import column, sweep, swept

CLAIM = "claims.mine={predicts: endpoints, formula: '8'}"

# The key, its value, and words of the refusal.
AMBIGUOUS = [
    ("fabric.prices.switch", "35.000", "write '35000' or '35'"),
    ("fabric.prices.transceiver.400G", "1.200", "write '1200' or '1.2'"),
    ("fabric.switch.power", "1.500W", "write '1500W' or '1.5W'"),
    ("fabric.link_speed", "1.600G", "write '1600G' or '1.6G'"),
    ("fabric.scale_up.bandwidth", "1,800GB/s", "write '1800GB/s' or '1.8GB/s'"),
    ("fabric.scale_up.bandwidth", "450G", "450GB/s for bytes or 450Gb/s for bits"),
    ("fabric.scale_up.bandwidth", "450", "needs a unit"),
    ("fabric.oversubscription", "1:4", 'write "4:1" for less bandwidth up than down, or 0.25 for more'),
    ("simulation.tolerance", "1", "write 1% or 100%"),
    ("simulation.rate_tolerance", "2", "write 2% or 200%"),
    ("claims.mine.within", "1", "write 1% or 100%"),
]


@pytest.mark.parametrize("key, value, words", [*AMBIGUOUS, ("fabric.link_speed", "2 400G", "write '2400G' or '400G'"),
                                               ("constants.draw", "1.500W", "write '1500W' or '1.5W'")])
def test_in_a_file_and_under_set(key, value, words):
    tree = value
    for step in reversed(key.split(".")):
        tree = {step: tree}
    for said, place in ((invoke("size", fat_tree(8), CLAIM, setting(key, value), status=2).stderr, "--set: "),
                        (invoke("size", tree, "fabric.kind=fat-tree", status=2).stderr, "experiment.yaml:")):
        assert any(place in line and words in line for line in said.splitlines()), said


@pytest.mark.parametrize("key, value, words", AMBIGUOUS)
def test_on_an_axis(key, value, words):
    section, last = key.rsplit(".", 1)
    for axes in ({key: [None, value]}, {section: [None, {last: value}]}, {"design": {"a": {}, "b": {key: value}}}):
        said = invoke("sweep", swept(axes), CLAIM, options=["--out", "out"], status=2).stderr
        assert f"sweep: {key}: " in said and words in said
    assert not Path("out").exists()


@pytest.mark.parametrize("key, axis, words", [
    ("fabric.scale_up.bandwidth", "{from: 450GB/s, to: 900GB/s, step: 450G}", "'450G' needs its unit"),
    ("fabric.prices.switch", "{from: 10.000, to: 30.000, factor: 3}", "'10.000' is ambiguous"),
    ("simulation.tolerance", "{from: 1, to: 4, factor: 2}", "'1' is ambiguous"),
    ("fabric.link_speed", "25,50G", "a list as in [200G, 400G]"),
])
def test_in_a_range_or_a_list_without_brackets(key, axis, words):
    assert words in invoke("size", swept({}), f"sweep.{key}={axis}", status=2).stderr


def test_ranges_that_say_what_they_mean():
    sweep(swept({"fabric.scale_up.bandwidth": {"from": "450GB/s", "to": "900GB/s", "factor": 2},
                 "simulation.tolerance": {"from": "50%", "to": "200%", "factor": 2}}))
    assert column("status") == ["ok"] * 6
    assert column("simulation.tolerance") == [0.5, 1, 2] * 2
    assert column("fabric.scale_up.bandwidth_gbps") == [3600] * 3 + [7200] * 3


def test_three_decimals_that_do_not_end_in_zero_are_decimals():
    sized = answer("size", fat_tree(8, link_speed="53.125G", nic_latency="1.001ms"), "fabric.switch.latency=1.000us")
    assert sized["closed_form"]["beta_Bps"] == exactly(53.125e9 / 8)
    assert sized["closed_form"]["alpha_s"] == exactly(1.002e-3)
