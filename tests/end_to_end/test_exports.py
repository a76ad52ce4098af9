"""The exported fabric, as other tools read it."""
import collections
import json
import re
import subprocess
from pathlib import Path

import networkx as nx
import pytest

from dumps import imported
from graphs import exported, graph_of, with_role
from support import CONFIGS, answer, dragonfly, fat_tree, invoke, parse_csv, rails

FABRICS = {
    "one switch": fat_tree(3, 4),
    "three tiers": fat_tree(16, 4),
    "parallel cables": fat_tree(16, 8),
    "servers across leaves": fat_tree(5, 8, accelerators_per_server=3),
    "rails": rails(7, 2, 4, scale_up={"bandwidth": "450GB/s"}),
    "isolated rails": rails(9, 2, 4, spines="isolated"),
    "minimal": rails(5, 3, 8, wiring="minimal"),
    "dragonfly": dragonfly(3, 2, 2, 1, accelerators_per_server=2),
    "grid": dragonfly(3, 4, 1, 1, group={"shape": "grid", "rows": 2, "columns": 2, "links_in_column": 2}),
    "leaf-spine": dragonfly(3, 4, 2, 1, group={"shape": "leaf-spine", "leaves": 2, "spines": 2}),
}
every_fabric = pytest.mark.parametrize("fabric", FABRICS.values(), ids=FABRICS)


def test_a_cable_list_by_hand():
    # Two leaves of 2 down and 2 up fill one spine.
    fabric = fat_tree(3, 4, tiers=2, link_speed="12.5Gbps", cables={"endpoint": "aoc"})
    invoke("export", fabric, options=["--as", "cables", "-o", "cables.csv"])
    assert Path("cables.csv").read_text().splitlines() == [
        "from,from_port,to,to_port,tier,medium,speed_gbps",
        "node0.0,1,leaf0,1,endpoint,aoc,12.5",
        "node1.0,1,leaf0,2,endpoint,aoc,12.5",
        "node2.0,1,leaf1,1,endpoint,aoc,12.5",
        "leaf0,3,spine0,1,leaf-spine,pluggable,12.5",
        "leaf0,4,spine0,2,leaf-spine,pluggable,12.5",
        "leaf1,3,spine0,3,leaf-spine,pluggable,12.5",
        "leaf1,4,spine0,4,leaf-spine,pluggable,12.5"]


@every_fabric
def test_the_cable_list_has_the_parts_and_uses_no_port_twice(fabric):
    cables, parts = parse_csv(exported(fabric, "cables")), answer("build", fabric)["graph"]
    by_tier = collections.Counter(cable["tier"].replace("-", "_") + "_links" for cable in cables)
    assert by_tier == {key: count for key, count in parts.items() if key.endswith("_links") and count}
    assert 2 * sum(cable["medium"] == "pluggable" for cable in cables) == parts["transceivers"]
    assert len({(cable[end], cable[end + "_port"]) for cable in cables for end in ("from", "to")}) == 2 * len(cables)


@every_fabric
def test_graphml_has_the_same_cables(fabric):
    graph, cables = graph_of(fabric), parse_csv(exported(fabric, "cables"))
    assert not graph.is_directed() and graph.number_of_edges() == len(cables)
    for cable in cables:
        assert graph.edges[cable["from"], cable["to"], f"{cable['from']}:{cable['from_port']}"] == cable
    endpoints = with_role(graph, "endpoint")
    assert [graph.nodes[endpoint]["server"] for endpoint in endpoints] == [name.split(".")[0] for name in endpoints]
    assert len(endpoints) == sum(cable["tier"] == "endpoint" for cable in cables)


def laid_out(fabric):
    """Graphviz's layout: the place of each node, the size of the drawing, and the number of cables."""
    done = subprocess.run(["dot", "-Tjson0"], input=exported(fabric, "dot"), capture_output=True, text=True, check=True)
    assert done.stderr == ""
    drawing = json.loads(done.stdout)
    places = {item["name"]: tuple(map(float, item["pos"].split(","))) for item in drawing["objects"]}
    return places, [float(number) for number in drawing["bb"].split(",")[2:]], sum(
        int(edge["cables"]) for edge in drawing["edges"])


@pytest.mark.parametrize("name, rows", [
    ("three tiers", ["node", "leaf", "spine", "core"]), ("rails", ["node", "leaf", "spine", "core"]),
    ("minimal", ["node", "leaf", "spine"]), ("dragonfly", []), ("grid", []), ("leaf-spine", [])])
def test_graphviz_draws_a_row_for_each_tier_and_no_ribbon(name, rows):
    places, (width, height), edges = laid_out(FABRICS[name])
    assert len(set(places.values())) == len(places) and 1 / 4 < width / height < 4
    levels = sorted({y for _, y in places.values()})
    assert not rows or [node for node, (_, y) in places.items() if not re.match(rows[levels.index(y)], node)] == []
    assert edges == answer("build", FABRICS[name])["graph"]["links"]


def expand(host_list):
    for stem, ranges in re.findall(r"([^,\[\]]+)(?:\[(.*?)\])?", host_list):
        if not ranges:
            yield stem
        for first, last in re.findall(r"(\d+)(?:-(\d+))?", ranges):
            yield from (f"{stem}{number}" for number in range(int(first), int(last or first) + 1))


@every_fabric
def test_slurm_gets_a_tree_with_each_server_once(fabric):
    lines = [re.fullmatch(r"SwitchName=(\w+) (Nodes|Switches)=(\S+)", line).groups()
             for line in exported(fabric, "slurm").splitlines()]
    tree = nx.MultiDiGraph([(switch, child) for switch, _, children in lines for child in expand(children)])
    assert nx.is_arborescence(tree)
    servers = {server for _, server in graph_of(fabric).nodes(data="server") if server}
    assert sorted(node for _, kind, nodes in lines if kind == "Nodes" for node in expand(nodes)) == sorted(servers)
    assert sorted(switch for switch, _, _ in lines) == sorted(set(tree) - servers)


@pytest.mark.parametrize("fabric, lines", [
    # Two rails of two servers a leaf: each block of servers is one pod.
    (rails(3, 2, 4, tiers=3), ["block0 Nodes=node[0-1]", "block1 Nodes=node2", "pod0 Switches=block0",
                               "pod1 Switches=block1", "root Switches=pod[0-1]"]),
    (fat_tree(6, 8, tiers=2), ["leaf0 Nodes=node[0-3]", "leaf1 Nodes=node[4-5]", "root Switches=leaf[0-1]"]),
    (dragonfly(2, 2, 1, 1), ["g0s0 Nodes=node0", "g0s1 Nodes=node1", "g1s0 Nodes=node2", "g1s1 Nodes=node3",
                             "group0 Switches=g0s[0-1]", "group1 Switches=g1s[0-1]", "root Switches=group[0-1]"]),
])
def test_slurm_by_hand(fabric, lines):
    assert exported(fabric, "slurm").splitlines() == ["SwitchName=" + line for line in lines]


@pytest.mark.parametrize("servers, lines", [
    (8, ["BlockName=rack0 Nodes=node[0-3]", "BlockName=rack1 Nodes=node[4-7]", "BlockSizes=4"]),
    (7, ["BlockName=rack0 Nodes=node[0-3]", "BlockName=rack1 Nodes=node[4-6]", "BlockSizes=4"])])
def test_slurm_gets_a_block_for_each_scale_up_domain(servers, lines):
    fabric = fat_tree(servers, 12, accelerators_per_server=2, scale_up={"bandwidth": "900GB/s", "domain": 8})
    assert exported(fabric, "slurm").splitlines() == lines


@pytest.mark.parametrize("leaves", [("root", "root-2"), ("pod0", "pod1"), ("a/b", "a_2fb"), ("n0", "n1"),
                                    ("x" * 70 + "1", "x" * 70 + "2")])
def test_slurm_gets_no_name_twice(leaves):
    rows = [f"n{i}.0,1,{leaf},1,endpoint\n{leaf},2,up{i},1,leaf-spine\nup{i},2,top,{i + 1},spine-core\n"
            for i, leaf in enumerate(leaves)]
    fabric = imported("from,from_port,to,to_port,tier\n" + "".join(rows), missing_speed="400G")
    lines = re.findall(r"SwitchName=(\S{1,64}) \w+=(\S+)", exported(fabric, "slurm"))
    tree = nx.MultiDiGraph([(switch, child) for switch, children in lines for child in expand(children)])
    assert nx.is_arborescence(tree) and len(tree) == 2 + 2 + 2 + 1


def test_an_unknown_format_is_refused_with_the_known_ones():
    message = invoke("export", CONFIGS / "dragonfly.yaml", options=["--as", "svg", "-o", "out"], status=2).stderr
    assert all(form in message for form in ("cables", "graphml", "dot", "slurm"))
    assert not Path("out").exists()
