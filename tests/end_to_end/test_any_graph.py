"""Users' own graphs: edge lists, GraphML and link lists."""
import random
from pathlib import Path

import networkx as nx
import pytest

from graphs import exported
from programs import refusal, row_of
from support import (GB, LINK, MS, US, answer, assert_holds, dragonfly, exactly, fat_tree, hyperx, invoke, rails,
                     result, slim_fly, torus, traffic)


def graph(text, name="net.txt", **keys):
    Path(name).write_text(text)
    return {"fabric": {"kind": "graph", "file": name, **keys}}


def test_an_edge_list_has_speeds_latencies_and_parallel_cables():
    """The ranks are a, b2 and b10. Two cables of 100 Gb/s join the first two, and one of 5 ms the others."""
    fabric = graph("b10 b2 200 Gb/s 5ms  # far\n\na b2 100\nb2 a 100Gbps\n", hosts_forward=True)
    near = row_of(traffic(fabric, "spray", to="r == 0 ? 1 : -1", size=GB))
    assert near["simulated_s"] == exactly(1.6 * US + GB / 25e9)
    far = row_of(traffic(fabric, to="r == 2 ? 1 : -1", size=GB))
    assert_holds(far, simulated_s=exactly(1.6 * US + 5 * MS + GB / 25e9), alpha_s=exactly(1.9 * US + 5 * MS))


@pytest.mark.parametrize("text", ["0 1\n1 2\n2 0\n", "0 1 {}\n1 2 {}\n2 0 {}", "0,1\r\n1,2\r\n2,0\r\n",
                                  '"0";"1"\n"1";"2"\n"2";"0"\n',
                                  "\ufeff# ring\n0\t1\t400\n1\u00a02 NDR\n 2 0 50GB/s 0\n"])
def test_an_edge_list_as_people_write_it(text):
    assert exported(graph(text, endpoints_per_switch=2), "cables").splitlines()[1:] == [
        *(f"{s}-{i}.0,1,{s},{i + 1},endpoint,copper,400" for s in range(3) for i in range(2)),
        "0,3,1,3,local,copper,400", "0,4,2,4,local,copper,400", "1,4,2,3,local,copper,400"]


def test_a_graph_has_no_formula_and_no_tiers():
    fabric = graph("a b\nb c\n", endpoints_per_switch=1)
    built, shown = answer("build", fabric), invoke("build", fabric).stdout
    assert built["counts_verdict"] is None and built["findings"] == []
    assert_holds(built["audit"], diameter=2, mean_distance=exactly(4 / 3))
    assert not any(word in shown + str(built["graph"]) for word in ("formula", "leaf", "spine", "tier", "fat tree"))


@pytest.mark.parametrize("fabric", [
    fat_tree(40, 8, cable_latency={"leaf_spine": "70ns"}), fat_tree(8, 8, planes=2),
    fat_tree(6, 8, accelerators_per_server=4, ports_per_server=2),
    fat_tree(6, 8, ports_per_accelerator=2, link_speed={"endpoint": "200G", "leaf_spine": "400G"}),
    rails(4, 2, 8, spines="isolated", scale_up={"bandwidth": "450GB/s"}), dragonfly(3, 2, 2, 1),
    fat_tree(8, 8, accelerators_per_server=2, scale_up={"bandwidth": "450GB/s", "domain": 4}),
    torus(3, 2), torus(2, 4, twist=True), torus(3, 3, wrap=False), hyperx([3, 2], 2, links_per_pair=2), slim_fly(3)])
def test_our_graphml_loads_back_unchanged(fabric):
    text = exported(fabric, "graphml")
    scale_up = {"scale_up": {"bandwidth": "450GB/s"}} if "scale_up" in fabric["fabric"] else {}
    loaded = graph(text, "net.graphml", **scale_up)
    assert exported(loaded, "graphml") == text == exported(answer("size", loaded)["experiment"], "graphml")
    assert answer("build", loaded)["audit"]["diameter"] == answer("build", fabric)["audit"]["diameter"]
    own, again = (result(one, "ring", "96MB", "routing.policy=spray")["simulated_s"] for one in (fabric, loaded))
    assert again == exactly(own) or fabric["fabric"]["kind"] == "dragonfly"  # whose minimal paths are not all shortest


def test_graphml_from_networkx():
    source = nx.path_graph(["left", "middle", "right"])
    nx.set_node_attributes(source, {"left": 2, "right": 1}, "endpoints")
    source.edges["left", "middle"].update(speed_gbps=100, latency_us=3.0, weight=7)
    fabric = graph("\n".join(nx.generate_graphml(source)), "net.graphml")
    assert row_of(traffic(fabric, pattern="incast", size=GB))["simulated_s"] == exactly(4.9 * US + GB / 12.5e9)
    assert "ignored: 'weight'" in invoke("size", fabric).stderr


HPCC = ("5 2 4\n0 4\n0 1 100Gbps 0.001ms 0\n0 2 100Gbps 1000ns 0\n3 4 100Gbps 1us 0\n0 4 25Gbps 2us 0\n"
        "\nFirst line: counts\n")


def test_hpccs_topology_with_its_flow_file():
    """Its hosts are 1, 2 and 3. Both flows cross the cable of 25 Gb/s."""
    fabric = graph(HPCC)
    assert_holds(answer("build", fabric)["graph"], endpoints=3, switches=2, links=4)
    Path("flows.txt").write_text("2\n1 3 3 100 1000000 2\n2 3 3 100 1000000 2.0\n")
    assert row_of(traffic(fabric, file="flows.txt"))["simulated_s"] == exactly(5.6 * US + 2e6 / 3.125e9)


def test_simais_nvswitches_are_scale_up_links():
    links = [f"{gpu} {4 + gpu // 2} 2400Gbps 25ns 0\n{gpu} {6 + gpu % 2} 200Gbps 500ns 0\n" for gpu in range(4)]
    fabric = graph("8 2 2 2 9 A100\n4 5 6 7\n" + "".join(links) + "6 7 400Gbps 500ns 0\n")
    assert "4 accelerators in 2 servers" in invoke("size", fabric).stdout
    run = answer("run", traffic(fabric, to="xor(r, 1)", size=3 * GB))
    assert run["results"][0]["simulated_s"] == exactly(50e-9 + 10 * MS)
    assert row_of(run["experiment"]) == run["results"][0]


@pytest.mark.parametrize("text, words", [
    ("a b\nb b\n", "net.txt:2: this edge is a loop"), ("a b\nb c 0\n", "net.txt:2: a speed must be above 0"),
    ("a b -5\n", "net.txt:1: a speed must be above 0"), ("a b\n\nc d\n", "net.txt:3: no path joins 'a-0' and 'c-0'"),
    ("a b 400 50\n", "needs a unit"), ("a\n", "an edge has two names"), ("a b {'weight': 3}\n", "data=False"),
    ("\n", "is empty"),
    ("a a-0.0\n", "the name of another node"),
    ('<graphml><graph edgedefault="directed"><node id="a"/><node id="b"/>\n<edge source="a" '
     'target="b"/></graph></graphml>', "net.txt:2: this edge is directed"),
    ('<graphml><graph><node id="a"/><edge source="a" target="b"/></graph></graphml>', "its target 'b' is no <node>"),
    ("<graphml><graph>", "cut short"), (HPCC, "lists its own endpoints"),
    (HPCC.replace("5 2 4", "5 2 3"), "counts 3 links, but the file has 4"),
    (HPCC.replace("2us 0", "2us 0.01"), "net.txt:6: no link loses packets")])
def test_bad_files(text, words):
    assert words in refusal(graph(text, endpoints_per_switch=1))


def test_keys_that_say_too_little_or_would_do_nothing():
    assert "does not say where the ranks are" in refusal(graph("a b\n"))
    assert "the file gives each its own" in refusal(graph("a b 100\n", hosts_forward=True, link_speed="200G"))


def busiest_link(fabric, policy):
    return 1 / row_of(traffic(fabric, policy, pattern="uniform", size=GB))["saturation_throughput"]


@pytest.mark.parametrize("seed", range(3))
def test_static_routes_are_balanced_on_a_random_graph(seed):
    fabric = graph("\n".join(nx.generate_edgelist(nx.random_regular_graph(4, 40, seed), data=False)),
                   hosts_forward=True)
    assert busiest_link(fabric, "static") <= 1.1 * busiest_link(fabric, "spray")


def test_static_routes_are_balanced_on_an_imported_torus():
    cables = [f"n{i}.0,1,s{i},7,endpoint,2400" for i in range(128)]
    cables += [line.replace("node", "s").replace("copper,", "")
               for line in exported(torus(4, 4, 8), "cables").splitlines()[1:]]
    Path("torus.csv").write_text("\n".join(["from,from_port,to,to_port,tier,speed_gbps", *cables]) + "\n")
    fabric = {"fabric": {"kind": "imported", "file": "torus.csv"}}
    assert busiest_link(fabric, "static") <= 1.3 * busiest_link(fabric, "spray")


@pytest.mark.parametrize("seed", range(4))
def test_static_routes_are_shortest_on_the_live_cables(seed):
    source = nx.random_regular_graph(4, 12, seed)
    fabric = graph("\n".join(nx.generate_edgelist(source, data=False)), hosts_forward=True)
    ends = random.Random(seed).choice(exported(fabric, "cables").splitlines()[1:]).split(",")
    source.remove_edge(int(ends[0]), int(ends[2]))
    invoke("run", {**traffic(fabric, pattern="uniform", size=1200), "faults": [{"cable": f"{ends[0]}:{ends[1]}"}]},
           options=["--flows", "flows.csv"])
    for line in Path("flows.csv").read_text().splitlines()[1:]:
        cells = line.split(",")
        assert len(cells[-1].split()) == nx.shortest_path_length(source, int(cells[4]), int(cells[5]))


@pytest.mark.parametrize("title, cell", [("latency_us", "5000"), ("Delay (\u00b5s)", "5000"), ("latency", "5 ms"),
                                         ("latency_s", "0.005")])
def test_a_cable_list_gives_latencies(title, cell):
    Path("far.csv").write_text(f"from,from_port,to,to_port,tier,speed_gbps,{title}\n"
                               f"a.0,1,s0,1,endpoint,400,\nb.0,1,s1,1,endpoint,400,0\ns0,2,s1,2,global,400,{cell}\n")
    row = result({"fabric": {"kind": "imported", "file": "far.csv"}}, "ring", 2000)
    assert_holds(row, verdict="match", simulated_s=exactly(2 * (5 * MS + 1.6 * US + 1000 / LINK)))
