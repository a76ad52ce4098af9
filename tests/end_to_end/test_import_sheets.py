"""Cable sheets as sites keep them: their titles, ports, hosts and servers."""
import random

import pytest

from dumps import cables_of, dump, findings_of, forwarding_tables, imported, refusal, servers_of, two_tiers
from graphs import exported
from support import GB, US, answer, assert_holds, exactly, fat_tree, invoke, logged_result, parse_csv, result, setting

TIERED = "from,from_port,to,to_port,tier"
UFM = "#Fields:StartDevice,StartPort,EndDevice,EndPort,LinkType,Speed,State"
SCALE_UP = {"bandwidth": "450GB/s"}


def sheet(header, rows, **keys):
    return imported("\n".join([header, *rows]) + "\n", missing_speed="400G", **keys)


def refused(header, rows):
    return invoke("build", sheet(header, rows), status=2).stderr


def on_one_switch(names, port="1"):
    return [f"{name},{port},sw,{i + 1},endpoint" for i, name in enumerate(names)]


def test_a_sheet_of_ufm():
    rows = [f"{leaf},Port {i + 1},{host},{host} ibp{rail}s0,Data,,Active"
            for rail, leaf in enumerate(["la", "lb"]) for i, host in enumerate(["gpu1", "gpu2"])]
    rows += ["la,Port 9,top,Port 1,Data,,Active", "top,Port 1,la,Port 9,Data,,Active", "top,Port 2,lb,Port 9,Data,,",
             "la,Port 3,,,,,Disabled", "la,Port 10,top,Port 3,Data,,Disabled", "la,mgmt0,oob,Gi0/1,Mgmt,,Active",
             "la,Port 41,Mellanox Technologies Aggregation Node,Port 1,Data,,Active"]
    experiment = sheet(UFM, rows)
    assert cables_of(experiment) == {frozenset(ends): (tier, 400) for tier, *ends in [
        ("endpoint", ("gpu1.ibp0s0", 1), ("la", 1)), ("endpoint", ("gpu2.ibp0s0", 1), ("la", 2)),
        ("endpoint", ("gpu1.ibp1s0", 1), ("lb", 1)), ("endpoint", ("gpu2.ibp1s0", 1), ("lb", 2)),
        ("leaf-spine", ("la", 9), ("top", 1)), ("leaf-spine", ("lb", 9), ("top", 2))]}
    assert "4 rows are left out" in findings_of(experiment)


@pytest.mark.parametrize("header", ["#StartDevice,StartPort,EndDevice,EndPort", "Device A,Port A,Device B,Port B",
                                    "Source,Source Port,Destination,Destination Port"])
@pytest.mark.parametrize("end, endpoint", [
    ("{0},mlx5_3", "{0}.mlx5_3"), ("{0},{0} left", "{0}.left"), ("{0},IB Port 1", "{0}"), ("{0},HCA-2", "{0}.HCA-2"),
    ("{0} mlx5_3,Port 1", "{0}.mlx5_3")])
def test_a_host_is_known_without_a_tier(header, end, endpoint):
    rows = [f"sw,IB1/{i},{end.format(host)}" for i, host in enumerate(["h1", "h2"])]
    assert servers_of(sheet(header, rows)) == [(endpoint.format(host), host) for host in ("h1", "h2")]


@pytest.mark.parametrize("rows, words", [
    (["a,1,sw,1", "b,1,sw,2"], "2: no port is written as a host's"),
    (["a,ib0,sw,1", "b,1,sw,2"], "3: 'b' has only this cable"),
    (["a,ib0,sw,eth1", "b,ib0,sw,eth2"], "2: 'a' and 'sw' both look like hosts"),
    *((["a,eth0,la,1", "b,eth0,lb,1", f"la,2,top,{port}1", f"lb,2,top,{port}2"], "4: 'top' has a port that is written")
      for port in ("Eth", "eth", "IB", "top:", "top swp")),
    (["a,ib0,la,1", "b,ib0,lb,1", "la,2,top,swp1", "lb,2,top,eth0"], "4: 'top' has a port that is written"),
    (["h1,ib0,la,1", "h2,ib0,lb,1", "h3,1,la,2", "h3,2,lb,2"], "4: 'h3' is named like a host"),
    (["a,ib0,la,1", "store,1,la,2", "store,2,la,3"], "3: 'store' is cabled to only one switch")])
def test_a_sheet_that_does_not_tell_its_hosts_needs_tiers(rows, words):
    said = refused("from,from_port,to,to_port", rows)
    assert f"fabric.txt:{words}" in said and "`tier`" in said


def test_hosts_and_switches_that_could_be_either():
    rows = [f"rail{rail},{i + 1},{host},{rail + 1},endpoint" for rail in range(3) for i, host in enumerate("ab")]
    assert "either 'rail0' or 'a' could be the host" in refused(TIERED, rows)
    told = sheet(TIERED + ",server", [f"{row},{row.split(',')[2]}" for row in rows])
    assert servers_of(told) == [(f"{host}.p{port}", host) for host in "ab" for port in (1, 2, 3)]


@pytest.mark.parametrize("rows, words", [
    (["la,2,sa,1,leaf-spine", "la,3,sa,2,endpoint"], "4: an endpoint cable joins a host and a switch"),
    (["la,2,sa,1,leaf-spine", "sa,1,la,2,global"], "4: the cable at port 1 of 'sa' is global here, but leaf-spine"),
    (["la,2,sa,1,leaf-spine", "sa,1,la,3,leaf-spine"], "4: port 1 of 'sa' already has a cable"),
    (["b.0,1,la,Port 01,endpoint"], "3: port 1 of 'la' already has a cable"),
    (["b.0,1,la,swp1s0,endpoint", "c.0,1,la,SWP1S0,endpoint"], "4: port swp1s0 of 'la' already has a cable"),
    (["b.0,1,la,#REF!,endpoint"], "3: '#REF!' is no port"),
    (["b.0,1,la,-2,endpoint"], "3: '-2' is no port"),
    (["b.0,1,la,99999999999,endpoint"], "3: '99999999999' is no port")])
def test_rows_that_contradict_each_other_or_have_no_port(rows, words):
    assert f"fabric.txt:{words}" in refused(TIERED, ["a.0,1,la,1,endpoint", *rows])


@pytest.mark.parametrize("seed", range(12))
def test_the_order_of_rows_and_ends_and_a_second_listing_change_nothing(seed):
    draw = random.Random(seed)
    original = fat_tree(draw.randint(2, 14), draw.choice([6, 8]), accelerators_per_server=draw.randint(1, 3))
    has_tiers = seed % 2
    rows = []
    for cable in parse_csv(exported(original, "cables")):
        ends = [f"{cable[end]},{draw.choice(['', 'Port ', 'swp'])}{cable[end + '_port']}" for end in ("from", "to")]
        if cable["tier"] == "endpoint" and not has_tiers:
            ends[0] = f"{cable['from']},IB Port 1"
        for listed in draw.choice([[ends], [ends[::-1]], [ends, ends[::-1]]]):
            rows.append(",".join(listed + [cable["tier"]] * has_tiers))
    draw.shuffle(rows)
    copy = sheet(TIERED if has_tiers else TIERED[:-5], rows)
    assert cables_of(copy, ["speed_gbps"]) == cables_of(original, ["speed_gbps"])
    assert servers_of(copy) == servers_of(original)


@pytest.mark.parametrize("ports", [("swp1s0", "swp1s1", "swp2"), ("1/1/1", "1/1/2", "1/10/1"), ("0", "1", "2"),
                                   ("Ethernet0", "Ethernet4", "Ethernet248"), ("et-0/0/1:0", "et-0/0/1:1", "Eth 2")])
def test_ports_keep_their_names(ports):
    experiment = sheet(TIERED, [f"n{i}.0,1,sw,{port},endpoint" for i, port in enumerate(ports)])
    names = [port.replace(" ", "_") for port in ports]
    assert answer("size", experiment)["closed_form"]["radix"] == 3
    assert sorted(line.split(",")[3] for line in exported(experiment, "cables").splitlines()[1:]) == sorted(names)
    # The one transfer to rank 1 meets the fault.
    row, flows, _ = logged_result(experiment, "binomial", "1GB", "job.collective=broadcast", "job.ranks=2",
                                  setting("faults", [{"cable": f"sw:{ports[1]}", "capacity": 0.5}]))
    assert [flow["links"] for flow in flows] == [f"n0.0:1 sw:{names[1]}"]
    assert row["simulated_s"] == exactly(GB / 25e9 + 1.3 * US)
    assert "its ports have names such as" in invoke("run", experiment, "faults={cable: 'sw:9'}", status=2).stderr


def test_tables_cannot_follow_named_ports():
    rows = [f"n{i} mlx5_0,1,la,swp1s{i},endpoint\n" for i in (1, 2)]
    experiment = imported(TIERED + "\n" + "".join(rows), forwarding_tables(two_tiers(), {"la": {"n1 mlx5_0": 1}}),
                          missing_speed="400G")
    assert "tables.txt:1: a table numbers the ports from 1" in invoke("run", experiment, status=2).stderr


@pytest.mark.parametrize("name, server", [
    ("10.0.0.{host}", "10.0.0.{host}"), ("10.0.0.{host}/24", "10.0.0.{host}/24"), ("fd00::{host}", "fd00::{host}"),
    ("fe80::{host}%ib0", "fe80::{host}%ib0"), ("::ffff:10.0.0.{host}", "::ffff:10.0.0.{host}"),
    ("0c:42:a1:00:00:0{host}", "0c:42:a1:00:00:0{host}"), ("gpu{host}.example.org", "gpu{host}.example.org"),
    ("gpu{host} mlx5_{i}", "gpu{host}"), ("gpu{host}:mlx5_{i}", "gpu{host}"), ("gpu{host}: nic {i}", "gpu{host}"),
    ("gpu{host}:{i}", "gpu{host}"), ("gpu{host}.{i}", "gpu{host}"), ("DGX 0{host} HCA-{i}", "DGX_0{host}"),
    ("0002:c903:00aa:000{host}", "0002:c903:00aa:000{host}"), ("0c42.a1aa.000{host}", "0c42.a1aa.000{host}"),
    ("r1 n{host}.ib{i}", "r1_n{host}"), ("gpu{host} Port {i}", "gpu{host}"), ("r{host} node", "r{host}_node"),
    ("10.0.0.{host} mlx5_{i}", "10.0.0.{host}"), ("10.0.0.{host}:{i}", "10.0.0.{host}"),
    ("10.0.0.{host}.{i}", "10.0.0.{host}"), ("fd00::{host} mlx5_{i}", "fd00::{host}"),
    ("fd00::{host}:mlx5_{i}", "fd00::{host}"), ("[fd00::{host}]:{i}", "[fd00::{host}]"),
    ("gpu{host}.example.org ib{i}", "gpu{host}.example.org"), ("gpu{host}.example.org.{i}", "gpu{host}.example.org")])
def test_the_server_in_a_name(name, server):
    names = {name.format(host=host, i=i): server.format(host=host) for host in (1, 2) for i in (0, 1)}
    experiment = sheet(TIERED, on_one_switch(names))
    found = servers_of(experiment)
    assert [own for _, own in found] == list(names.values())
    assert servers_of(imported(exported(experiment, "cables"))) == found


def test_hosts_by_address_do_not_share_scale_up_links():
    # A ring of 4 has 6 steps, each of a quarter of the buffer and through one switch.
    experiment = sheet(TIERED, on_one_switch(f"10.1.1.{i}" for i in range(4)), scale_up=SCALE_UP)
    assert result(experiment, "ring", "1GB")["simulated_s"] == exactly(6 * (GB / 4 / 50e9 + 1.3 * US))


def test_adapters_after_a_blank_share_scale_up_links():
    # Two steps of half the buffer within each server, and two of a quarter between them.
    experiment = sheet(TIERED, on_one_switch(f"g{host} mlx5_{i}" for host in (1, 2) for i in (0, 1)), scale_up=SCALE_UP)
    assert_holds(result(experiment, "hierarchical-ring", "1GB"),
                 simulated_s=exactly(2 * (GB / 2 / 450e9 + US) + 2 * (GB / 4 / 50e9 + 1.3 * US)))


@pytest.mark.parametrize("names", [
    ["Server 1", "Server 2"], ["my host.0", "my host.1"], ["a.pod.left", "a.pod.right"], ["HGX B200-1", "HGX B200-2"],
    ["Big Box 1", "Big Box 2"], ["Host X", "Host Y"], ["r1 u1", "r1 u2"], ["r1:u1", "r1:u2"], ["r1.u1", "r1.u2"],
    ["H100 1", "H100 2"], ["g1.ib0", "g1.left"], ["g1 left", "g1"]])
def test_names_that_could_be_servers_or_adapters(names):
    assert "give this row's server in a column `server`" in refused(TIERED, on_one_switch(names))


@pytest.mark.parametrize("names", [["10.0.0.1", "10.0.0.2", "10.0.0.3"], ["a.0", "b.0", "b.1"], ["s 1", "s 2", "s 3"],
                                   ["mlx5_0", "mlx5_1", "mlx5_0"]])
@pytest.mark.parametrize("servers", [["x", "x", "y"], ["r1:u1", "r1:u1", "r1:u2"]])
def test_a_server_column_overrides_the_names(names, servers):
    experiment = sheet(TIERED + ",Server", [f"{row},{server}" for row, server in zip(on_one_switch(names), servers)])
    found = servers_of(experiment)
    assert [server for _, server in found] == servers
    assert servers_of(imported(exported(experiment, "cables"))) == found


def test_a_sheet_pasted_from_a_page():
    text = f"```csv\n{TIERED}\n" + "\n".join(on_one_switch(["a\u00a0ib0", "a\u00a0ib1"])) + "\n```\n"
    assert servers_of(imported(text, missing_speed="400G")) == [("a.ib0", "a"), ("a.ib1", "a")]


def test_a_host_with_ports_from_0():
    rows = [f"h{host},p{port},l{port},{host},endpoint" for host in (1, 2) for port in (0, 1)] + ["l0,3,l1,3,local"]
    assert servers_of(sheet(TIERED, rows)) == [(f"h{host}.p{port}", f"h{host}") for host in (1, 2) for port in (0, 1)]


def test_a_sheet_without_its_far_ports_is_refused():
    assert "needs one column to_port" in refusal("StartDevice,StartPort,EndDevice\na,1,sw\n")


def test_a_host_in_a_dump_is_all_before_its_adapter():
    experiment = imported(dump(two_tiers([f"HGX B200-{host} mlx5_{i}" for host in (1, 2) for i in (0, 1)])))
    assert [server for _, server in servers_of(experiment)] == ["HGX_B200-1"] * 2 + ["HGX_B200-2"] * 2


def test_an_export_gives_the_servers_of_names_that_are_in_doubt():
    experiment = imported(dump(two_tiers(["a left", "a right", "b left", "b right"])))
    assert [server for _, server in servers_of(imported(exported(experiment, "cables")))] == list("aabb")


@pytest.mark.parametrize("title", ["state", "Status", "Link Status"])
def test_only_live_cables_count(title):
    states = ["Active", "UP", "", "Polling", "Link Down", "Inactive", "planned", "not connected"]
    rows = [f"{row},{state}" for row, state in zip(on_one_switch("abcdefgh"), states)]
    assert [server for _, server in servers_of(sheet(f"{TIERED},{title}", rows))] == list("abc")
    assert "fabric.txt:2: the state 'Init' is unknown" in refused(f"{TIERED},{title}", ["a,1,sw,1,endpoint,Init"])


def with_width(cells, title="Speed"):
    return f"{TIERED},{title},Width", [f"{row},{cells}" for row in on_one_switch("ab")]


@pytest.mark.parametrize("cells, title, gbps", [
    ("NDR,2x", "Speed", 200), ("HDR,1", "Speed", 50), ("2xNDR,X2", "Speed", 200), ("HDR100,2x", "Speed", 100),
    ("NDR,", "Speed", 400), ("400G,4x", "Speed", 400), ("100,4x", "speed_gbps", 100)])
def test_a_width_counts_the_lanes(cells, title, gbps):
    assert [speed for _, speed in cables_of(sheet(*with_width(cells, title))).values()] == [gbps] * 2


@pytest.mark.parametrize("cells, words", [("4xNDR,2x", "does not have the width"), ("NDR,3x", "'3x' is no width"),
                                          ("100G,4x", "the speed of a lane or of the cable")])
def test_a_width_that_leaves_the_speed_unclear(cells, words):
    assert words in refused(*with_width(cells))


@pytest.mark.parametrize("one, other", [("Ethernet1/1", "Eth1/1"), ("Ethernet7", "Et7"), ("IB1/1", "1/1"),
                                        ("HundredGigE1/0/1", "Hu1/0/1")])
def test_a_port_in_two_spellings_is_one_port(one, other):
    rows = ["a.0,1,la,1,endpoint", "b.0,1,lb,1,endpoint", f"la,{one},lb,{one},local", f"lb,{other},la,{other},local"]
    assert len(parse_csv(exported(sheet(TIERED, rows), "cables"))) == 3


def test_a_run_asks_about_slow_adapters_whose_names_differ_by_server():
    rows = [f"10.0.{i}.{host},1,sw,{3 * host + i + 1},endpoint,{gbps},h{host}"
            for host in range(3) for i, gbps in enumerate([400, 400, 100])]
    experiment = sheet(TIERED + ",speed_gbps,server", rows)
    assert "fabric.adapters: this key is required" in invoke("run", experiment, status=2).stderr
    assert result(experiment, "ring", "1MB", "fabric.adapters=['10.0.[01].*']")["ranks"] == 6
