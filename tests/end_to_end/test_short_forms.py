"""A short form means the same under --set, `extends` and a sweep's axis, and so does a comma in a list."""
import functools
import json
from pathlib import Path

import pytest
import yaml

from support import answer, arguments_for, fabricheck, fat_tree, invoke, setting
from sweeps import column, sweep, swept

BASE = {**fat_tree(64, 8, tiers=3, oversubscription=3), "routing": {"policy": "ecmp"},
        "job": {"algorithms": "ring", "sizes": "1MiB", "placement": "random"},
        "faults": {"cables": 1, "capacity": 0.5}, "simulation": {"engine": "flow", "seed": 7}}


def nested(path, value):
    return functools.reduce(lambda inner, key: {key: inner}, reversed(path.split(".")), value)


@pytest.mark.parametrize("path, value, whole, meaning", [
    ("fabric.oversubscription.spine", 3, "fabric.oversubscription", {"leaf": 3, "spine": 3}),
    ("fabric.oversubscription.leaf", 1, "fabric.oversubscription", {"leaf": 1}),
    ("simulation.seed.routing", 2, "simulation.seed", {"routing": 2, "placement": 7, "faults": 7}),
    ("simulation.seed.placement", None, "simulation.seed", {"routing": 7, "faults": 7}),
    ("faults.cables", 9, "faults", [{"cables": 9, "capacity": 0.5}]),
    ("faults.0.cables", 9, "faults", [{"cables": 9, "capacity": 0.5}]),
    ("job.sizes.1", "2MiB", "job.sizes", ["1MiB", "2MiB"]),
    ("job.algorithms.0", "rabenseifner", "job.algorithms", ["rabenseifner"]),
    ("job.placement.accelerators", [5, 1, 40], "job.placement", {"accelerators": [5, 1, 40]}),
])
def test_changing_a_part_keeps_the_rest(path, value, whole, meaning):
    expected = answer("run", BASE, setting(whole, meaning))["results"]
    assert answer("run", BASE, setting(path, value))["results"] == expected
    Path("base.yaml").write_text(yaml.safe_dump(BASE))
    Path("middle.yaml").write_text("extends: base.yaml\n")
    assert answer("run", {"extends": "middle.yaml", **nested(path, value)})["results"] == expected
    sweep({**BASE, "sweep": {path: [value]}})
    assert column("simulated_s") == [row["simulated_s"] for row in expected]


def test_an_index_past_the_list_is_refused_in_a_file_too():
    Path("base.yaml").write_text(yaml.safe_dump(BASE))
    assert "no index" in invoke("size", {"extends": "base.yaml", **nested("job.sizes.2", 8)}, status=2).stderr


def test_the_base_point_keeps_what_a_short_form_says():
    experiment = {**fat_tree(None, 8, oversubscription=3),
                  "sweep": {"fabric.servers": [24], "fabric.oversubscription.leaf": [1]}}
    assert answer("size", experiment, "sweep=null", "fabric.servers=24")["closed_form"]["leaf_switches"] == 4
    assert answer("build", experiment)["graph"]["leaf_switches"] == 4  # of 6 ports down and 2 up


def with_sizes(text):
    Path("list.yaml").write_text(f"name: größe\nfabric: {{kind: fat-tree, servers: 4}}\n"
                                 f"job:\n  algorithms: ring\n  sizes: {text}\n")
    return "list.yaml"


@pytest.mark.parametrize("text", ["[512, 1,024, 2,048]", "[1,500, 2]", "[512 ,1,500]", "[8, 1,500KiB]",
                                  "[1,000,000, 5]",
                                  "[1,500,\n    2,500]", "[1,500, '7']", "[1,500KiB]", "[1,024]", "[1,5GB]",
                                  "[1,5 GB,2,5 GB]", "[1,5, 2,6]", "[1,2048, 3]", "[1,05]", "[1,5e3]",
                                  "[64,1,5GB]"])
def test_a_comma_that_may_be_part_of_a_number_is_refused(text):
    said = invoke("size", with_sizes(text), status=2).stderr
    assert "list.yaml:5: '1," in said and "ambiguous" in said
    assert "ambiguous" in invoke("size", {"extends": "list.yaml"}, status=2).stderr
    assert "--set: '1," in invoke("size", fat_tree(4), f"job.sizes={text}", status=2).stderr
    for command, options in ("size", []), ("sweep", ["--out", "out"]):
        assert "ambiguous" in invoke(command, swept({}), f"sweep.job.sizes={text}", options=options, status=2).stderr
    assert not Path("out").exists()


@pytest.mark.parametrize("text, sizes", [
    ("[128,256,512]", [128, 256, 512]),
    ("[ 128,256,512 ]", [128, 256, 512]),
    ("[1, 500, 2]", [1, 500, 2]),
    ("[1KB,500KB, 2]", [1000, 500_000, 2]),
    ("['1','500', 2]", [1, 500, 2]),
    ("[1,5,2]  # 1,500, 2", [1, 5, 2]),
    ("[8,64,512,4KiB]", [8, 64, 512, 4096]),
    ("[1024,2048, 4096]", [1024, 2048, 4096]),
    ("[1,2,4, 8]", [1, 2, 4, 8]),
    ("[1,2.5KB]", [1, 2500]),
    ("[1.0,5KB]", [1, 5000]),
])
def test_other_commas_part_items(text, sizes):
    for arguments in [with_sizes(text)], arguments_for(fat_tree(4), ["job.algorithms=ring", f"job.sizes={text}"]):
        done = fabricheck("size", *arguments, "--format", "json")
        assert [row["size_bytes"] for row in json.loads(done.stdout)["predictions"]] == sizes
        assert done.stderr == ""


@pytest.mark.parametrize("text, one, two", [("[1,5GB]", "1.5GB", "1, 5GB"), ("[1,024]", "1024", "1, 024"),
                                            ("[0,125 GB]", "0.125 GB", "0, 125 GB")])
def test_the_refusal_spells_out_both_meanings(text, one, two):
    assert f"write '{one}' for one number, or '{two}' for two" in invoke("size", with_sizes(text), status=2).stderr
