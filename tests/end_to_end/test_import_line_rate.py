"""On an imported fabric, the line rate is that of the job's own ports."""
from pathlib import Path

import pytest

from chakra import ALL_REDUCE, collective, trace
from programs import row_of
from support import GB, answer, exactly, fat_tree, result

NVLINK = {"bandwidth": "450GB/s"}
FAST, SLOW = '{hosts: "node[4-5]"}', '{hosts: "node[0-1]"}'


@pytest.fixture
def mixed(in_own_folder):
    """Two hosts on each of three leaves. Only the last two have 400 Gb/s, so most cables have 100."""
    hosts = [f"node{i}.0,1,leaf{i // 2},{i % 2 + 1},endpoint,{400 if i > 3 else 100}" for i in range(6)]
    uplinks = [f"leaf{i},3,spine0,{i + 1},leaf-spine,100" for i in range(3)]
    Path("cables.csv").write_text("\n".join(["from,from_port,to,to_port,tier,speed_gbps", *hosts, *uplinks, ""]))
    return {"fabric": {"kind": "imported", "file": "cables.csv", "scale_up": NVLINK}, "nccl": {"gpu": "h100"}}


def on_a_designed_pair(speed):
    return result({**fat_tree(2, link_speed=speed, scale_up=NVLINK), "nccl": {"gpu": "h100"}}, "nccl", GB)["model_s"]


@pytest.mark.parametrize("hosts, speed", [(FAST, "400G"), (SLOW, "100G"), ('{hosts: "node[3-4]"}', "100G")])
def test_nccl_takes_what_it_would_on_a_designed_fabric_of_that_speed(mixed, hosts, speed):
    row = result(mixed, "nccl", GB, f"job.placement={hosts}")
    assert row["model_s"] == row["simulated_s"] == exactly(on_a_designed_pair(speed))


def test_each_group_has_its_own_rate(mixed):
    row = result(mixed, "nccl", GB, "job.groups={size: 2}")
    assert row["fastest_group_s"] == exactly(on_a_designed_pair("400G"))
    assert row["model_s"] == row["simulated_s"] == exactly(on_a_designed_pair("100G"))


def test_so_has_each_group_of_a_workload(mixed):
    Path("groups.json").write_text('{"1": [4, 5]}')
    workload = trace(*[[]] * 4, *[[collective(ALL_REDUCE, GB, pg_name="1")]] * 2)["workload"]
    row = row_of({**mixed, "workload": {**workload, "groups": "groups.json"}})
    assert row["model_s"] == row["simulated_s"] == exactly(on_a_designed_pair("400G"))


def test_in_network_and_the_variables(mixed):
    claims = {name: {"predicts": "simulated_s", "formula": name} for name in ("link_speed", "leaf_spine_speed")}
    experiment = {"fabric": mixed["fabric"], "claims": claims}
    row = result(experiment, "in-network", GB, f"job.placement={FAST}")
    assert row["model_s"] == exactly(row["alpha_s"] + GB / 50e9)
    values = [claim["value"] for claim in answer("run", experiment, f"job.placement={FAST}", "job.sizes=1",
                                                 "job.algorithms=ring")["claims"]]
    assert values == [50e9, 12.5e9]
