"""Reading dumps: their forms, speeds and names, and what is refused."""
import itertools
import json
import random
import re
import subprocess

import pytest

from dumps import (FIXTURES, Switch, cables_of, dump, every_form, findings_of, imported, importing, link_info,
                   link_lines, net_file, port_list, refusal, servers_of, two_tiers)
from graphs import exported, graph_of, with_role
from support import answer, assert_holds, dragonfly, exactly, fat_tree, parse_csv, rails

CABLES = {frozenset(ends): (tier, 200) for tier, *ends in [
    ("endpoint", ("n1.mlx5_0", 1), ("la", 1)), ("endpoint", ("n2.mlx5_0", 1), ("la", 2)),
    ("endpoint", ("n3.mlx5_0", 1), ("lb", 1)), ("endpoint", ("n4.mlx5_0", 1), ("lb", 2)),
    ("leaf-spine", ("la", 3), ("sa", 1)), ("leaf-spine", ("la", 4), ("sb", 1)),
    ("leaf-spine", ("lb", 3), ("sa", 2)), ("leaf-spine", ("lb", 4), ("sb", 2))]}


@every_form
@pytest.mark.parametrize("change", [
    lambda text: text,
    lambda text: text.replace("\n", "\r\n"),
    lambda text: "\ufeff" + text.rstrip(),
    lambda text: "[root@head ~]# ibnetdiscover\nibwarn: [12] mad_rpc: failed\n" + text + "[root@head ~]# ",
    lambda text: text.replace("\t", "    "),
    lambda text: text.replace("\t", ""),
    lambda text: re.sub("[ \t]+", " ", text),
    lambda text: re.sub("[ \t]", "\u00a0", text),
], ids=["clean", "crlf", "bom", "prompt", "blanks", "no tabs", "single blanks", "no-break spaces"])
def test_a_dump_as_people_save_it(write, change):
    assert cables_of(imported(change(write(two_tiers())))) == CABLES


def test_a_net_file_without_rates_needs_a_speed():
    assert "fabric.missing_speed: this key is required" in refusal(net_file(two_tiers()))
    for key in "missing_speed", "link_speed":
        assert cables_of(imported(net_file(two_tiers()), **{key: "200Gbps"})) == CABLES


def test_a_net_file_that_lost_its_blanks():
    assert cables_of(imported(re.sub(r' (?=[\d"])', "", net_file(two_tiers())), missing_speed="HDR")) == CABLES


def test_a_colon_parts_a_host_from_its_adapter():
    assert servers_of(imported(dump(two_tiers(["a:mlx5_0", "a:mlx5_1", "fe80::1", "fe80::2"])))) == [
        ("a.mlx5_0", "a"), ("a.mlx5_1", "a"), ("fe80::1", "fe80::1"), ("fe80::2", "fe80::2")]


def test_nameless_adapters_cannot_have_scale_up_links_by_server():
    text = dump(two_tiers([f"MT4123 ConnectX6 Mellanox Technologies {i}" for i in range(4)]))
    assert "4 adapters do not name their servers" in refusal(text, scale_up={"bandwidth": "450GB/s"})
    grouped = graph_of(imported(text, scale_up={"bandwidth": "450GB/s", "domain": 2}))
    assert [domain for _, domain in grouped.nodes(data="domain") if domain is not None] == [0, 0, 1, 1]


# Lanes signal at 2.5, 5 and 10 GBd with 8b/10b coding, and FDR10 and FDR at 10.3125 and 14.0625 with 64b/66b.
@every_form
@pytest.mark.parametrize("rate, gbps", {
    "1xSDR": 2, "4xSDR": 8, "4xDDR": 16, "4xQDR": 32, "12xQDR": 96, "4xFDR10": 40, "4xFDR": 600 / 11, "4xEDR": 100,
    "2xHDR": 100, "8xHDR": 400, "4xNDR": 400, "4xXDR": 800}.items())
def test_speeds_are_usable_data_rates(write, rate, gbps):
    assert [speed for _, speed in cables_of(imported(write(two_tiers(rate=rate)))).values()] == [exactly(gbps)] * 8


@every_form
def test_an_aggregation_node_is_no_host_and_takes_no_port(write):
    nodes = [(f"Mellanox Technologies Aggregation Node {name}", 1, Switch(name), 5, "4xHDR") for name in ("la", "lb")]
    experiment = imported(write(two_tiers() + nodes).replace("Switch\t4", "Switch\t5", 2))
    assert cables_of(experiment) == CABLES
    assert answer("build", experiment)["closed_form"]["radix"] == 4


@every_form
def test_adapters_are_grouped_by_host_in_natural_order(write):
    hosts = ["n10 mlx5_0", "n9 mlx5_10", "n2 mlx5_0", "n9 mlx5_2"]
    assert servers_of(imported(write(two_tiers(hosts)))) == [
        ("n2.mlx5_0", "n2"), ("n9.mlx5_2", "n9"), ("n9.mlx5_10", "n9"), ("n10.mlx5_0", "n10")]


@every_form
def test_each_port_of_an_adapter_is_an_endpoint(write):
    cables = two_tiers()
    cables[2] = ("n1 mlx5_0", 2, *cables[2][2:])
    assert servers_of(imported(write(cables)))[:2] == [("n1.mlx5_0-p1", "n1"), ("n1.mlx5_0-p2", "n1")]


def test_adapters_without_a_host_name_are_not_one_server():
    hosts = [f"MT4123 ConnectX6 Mellanox Technologies {i}" for i in range(4)]
    assert len({server for _, server in servers_of(imported(dump(two_tiers(hosts))))}) == 4


@every_form
def test_odd_names_stay_text_in_the_exports(write):
    hosts, leaves, spines = ['=1+1 a', 'a"b,c x', "<i>&amp; x", "nœud#[1] x"], ["l'a;4xSDR", "@l\\"], ["-->", "]]>"]
    experiment = imported(write(two_tiers(hosts, leaves, spines)))
    names = {*(host.replace(" ", ".") for host in hosts), *leaves, *spines}
    assert set(graph_of(experiment)) == names

    text = exported(experiment, "cables")
    cells = {row[end] for row in parse_csv(text) for end in ("from", "to")}
    assert cells == {"'" + name if name[0] in "=@-" else name for name in names}  # no spreadsheet runs these

    drawing = json.loads(subprocess.run(["dot", "-Tjson0"], input=exported(experiment, "dot"), capture_output=True,
                                        text=True, check=True).stdout)
    assert (sum("pos" in item for item in drawing["objects"]), len(drawing["edges"])) == (8, 8)
    assert set(graph_of(imported(text))) == names


@pytest.mark.parametrize("write", [dump, port_list])
def test_a_dump_cut_after_any_line_is_refused_with_a_line(write):
    lines = write(two_tiers()).splitlines(keepends=True)
    for kept in range(5, len(lines)):  # fewer lines can be a whole fabric, of one host
        assert re.search(r"fabric\.txt:\d+: .*cut short", refusal("".join(lines[:kept])))


@pytest.mark.parametrize("write", [link_info, link_lines])
def test_link_info_cut_anywhere_is_refused(write):
    text = write(two_tiers(), ports=2)  # so the last line is a cable's
    for kept in range(len(text) // 2, len(text) - 6, 37):
        assert re.search(r"fabric\.txt:\d+: .*cut short", refusal(text[:kept]))


@pytest.mark.parametrize("write", [link_info, link_lines])
@pytest.mark.parametrize("old, new", [
    ('" ( )', '" (Could be 12X Could be FDR10 (Found link at QDR but expected speed is FDR10))'),
    ("LinkUp)", "LinkUp) (HOQ:18 VL_Stall:7)"), ("[  ]", "[12]"), ("Active", "Initialize"),
    ('         [  ] "" ( )', '  "Port not available"')],
    ids=["could be", "-p", "external", "initialize", "unreachable"])
def test_the_extras_of_link_info(write, old, new):
    assert cables_of(imported(write(two_tiers()).replace(old, new))) == CABLES


def test_link_info_without_lids_is_read_by_name():
    text = re.sub(r" +\d+( +\d+\[)", r" 0\1", link_info(two_tiers()))
    assert cables_of(imported(text)) == CABLES


def test_link_info_of_switches_alone_is_refused():
    text = re.sub(r"CA: .*\n.*\n", "", link_info(two_tiers()))
    assert "--switches-only" in refusal(text)


def test_a_node_name_map_names_the_hosts():
    experiment = importing(FIXTURES / "name-map.txt")
    assert servers_of(experiment) == [(f"gpu{host}.mlx5_{i}", f"gpu{host}") for host in range(8) for i in range(4)]
    assert "node-name map" in findings_of(experiment)


@pytest.mark.parametrize("own, mapped, servers", [
    ("localhost mlx5_{i}", "gpu{host} mlx5_{i}", ["gpu0", "gpu1"]),
    ("ubuntu mlx5_{i}", "gpu{host} mlx5_{i}", ["gpu0", "gpu1"]),
    ("MT4123 ConnectX6 Mellanox Technologies", "gpu{host}", ["gpu0", "gpu1"]),
    ("n{host} mlx5_{i}", "rack7-u{host}-{i}", ["n0", "n1"]),
])
def test_a_node_name_map_counts_where_the_descriptions_do_not_tell(own, mapped, servers):
    text = dump(two_tiers([f"<{host}{i}>" for host in (0, 1) for i in (0, 1)]))
    for pattern, name in (r'<(\d)(\d)>(?=" lid)', mapped), (r"<(\d)(\d)>", own):
        text = re.sub(pattern, lambda found: name.format(host=found[1], i=found[2]), text)
    assert [server for _, server in servers_of(imported(text))] == sorted(2 * servers)


@every_form
@pytest.mark.parametrize("stray, words", [
    ((Switch("sa"), 3, Switch("sa"), 4, "4xHDR"), "loop"),
    (("a mlx5_0", 1, "b mlx5_0", 1, "4xHDR"), "joins two adapters"),
    (("a mlx5_0", 1, "a mlx5_0", 2, "4x???"), "is left out")])
def test_a_stray_cable_is_left_out(write, stray, words):
    experiment = imported(write(two_tiers() + [stray]))
    assert cables_of(experiment) == CABLES
    assert words in findings_of(experiment)


@every_form
def test_a_loopback_plug_is_left_out(write):
    lines = write(two_tiers() + [(Switch("sa"), 3, Switch("sa"), 3, "4xHDR")]).splitlines(keepends=True)
    assert cables_of(imported("".join(line for line, _ in itertools.groupby(lines)))) == CABLES  # it is listed once


@every_form
def test_a_rate_that_the_tool_did_not_know_needs_a_speed(write):
    text = write(two_tiers(rate="4x???"))
    assert "fabric.missing_speed" in refusal(text)
    assert cables_of(imported(text, missing_speed="200Gbps")) == CABLES
    assert "8 cables have no clear speed" in findings_of(imported(text, link_speed="200Gbps"))


@pytest.mark.parametrize("rate", ["4xEDR", "1xHDR", "4xZDR"])
def test_ends_that_disagree_on_speed_need_one(rate):
    text = dump(two_tiers()).replace("4xHDR", rate, 1)
    assert "fabric.link_speed" in refusal(text)
    assert cables_of(imported(text, link_speed="200Gbps")) == CABLES


def test_one_end_that_knows_the_rate_is_enough():
    assert cables_of(imported(dump(two_tiers()).replace("4xHDR", "4x???", 1))) == CABLES


@pytest.mark.parametrize("write", [dump, port_list])
def test_a_dump_cut_inside_a_line_is_refused_with_that_line(write):
    lines = write(two_tiers()).splitlines(keepends=True)
    assert f"fabric.txt:{len(lines)}: " in refusal("".join(lines[:-1]) + lines[-1][:14])


# Line 1 is n1's record and 2 its port; 3 is la's record, and 4 its port to n1.
@pytest.mark.parametrize("line, old, new, words", [
    (4, "4xHDR", "4xEDR", "on line 2"),
    (4, "4xHDR", "4xZDR", "no width and rate"),
    (4, '"[1]', '"[2]', "already has a cable"),
    (5, "[2]", "[1]", "already has a cable"),
    (5, "[2]", "[9]", "beyond the 4 ports"),
    (8, "H-0000000000abc030", "H-0000000000abc010", "already has a record"),
])
def test_a_contradiction_is_refused_with_its_line(line, old, new, words):
    lines = dump(two_tiers()).splitlines()
    lines[line - 1] = lines[line - 1].replace(old, new, 1)
    message = refusal("\n".join(lines))
    assert f"fabric.txt:{line}: " in message and words in message


@pytest.mark.parametrize("text", ["", "Switch the cables off first.\n"])
def test_a_file_that_is_no_dump_is_refused(text):
    assert "there are no cables here" in refusal(text)


def test_hosts_on_a_spine_and_an_empty_leaf_keep_the_tiers():
    cables = two_tiers([f"n{i} a" for i in range(6)], ["la", "lb", "lc", "ld"])
    cables.append(("ufm a", 1, Switch("sa"), 5, "4xHDR"))
    graph = graph_of(imported(dump(cables, ports=8)))
    assert (with_role(graph, "leaf"), with_role(graph, "spine")) == (["la", "lb", "lc", "ld"], ["sa", "sb"])


def drawn_fabric(seed):
    draw = random.Random(seed)
    speed = {"link_speed": f"{draw.choice([12.5, 100, 200, 400, 800])}Gbps"}
    return [fat_tree(draw.randint(5, 32), 8, **speed),
            fat_tree(draw.randint(9, 16), 4, **speed),
            fat_tree(draw.randint(2, 30), 8, accelerators_per_server=draw.randint(2, 3), **speed),
            rails(draw.randint(5, 20), 2, 8, **speed),
            dragonfly(draw.randint(2, 4), draw.randint(3, 4), draw.randint(1, 3), 1, **speed)][seed % 5]


@pytest.mark.parametrize("form", ["cables", "ibnetdiscover"])
@pytest.mark.parametrize("seed", range(20))
def test_export_then_import_gives_the_same_graph(form, seed):
    original = drawn_fabric(seed)
    copy = imported(exported(original, form))
    is_tree = original["fabric"]["kind"] != "dragonfly"
    # ibnetdiscover's form has no place for a medium, or for which cables are global.
    fields = ["speed_gbps"] + (["tier", "medium"] if form == "cables" else ["tier"] * is_tree)
    assert cables_of(copy, fields) == cables_of(original, fields)
    assert servers_of(copy) == servers_of(original)
    if is_tree:
        counts = {key: count for key, count in answer("build", original)["graph"].items() if key != "power_w"}
        assert_holds(answer("build", copy)["graph"], **counts)


def test_a_cable_list_keeps_the_tiers_that_it_states():
    original = fat_tree(4, 4, tiers=3)  # one pod: by shape alone, its cores could be empty leaves
    assert cables_of(imported(exported(original, "cables"))) == cables_of(original)


@pytest.mark.parametrize("form", ["cables", "ibnetdiscover"])
def test_hosts_with_dots_stay_apart_in_an_export(form):
    original = imported(dump(two_tiers(["gpu.east", "gpu.west", "n3.example.org mlx5_0", "n4"])))
    assert len({server for _, server in servers_of(imported(exported(original, form)))}) == 4
