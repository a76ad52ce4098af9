"""Findings, predictions, routing and faults on an imported fabric."""
import re

import pytest

from catalogue import ALGORITHMS
from dumps import FIXTURES, Switch, dump, findings_of, forwarding_tables, imported, importing, two_tiers
from graphs import exported
from support import (FLOW, GB, MIB, TEXTBOOK, US, answer, assert_holds, dragonfly, exactly, fat_tree, invoke,
                     logged_result, rails, result, results, setting)

HDR = 25e9  # bytes per second
HOSTS = [f"n{i} mlx5_0" for i in range(1, 5)]


def by_first_spine():
    """Everything between the leaves goes over sa."""
    return {"la": dict(zip(HOSTS, [1, 2, 3, 3])), "lb": dict(zip(HOSTS, [3, 3, 1, 2])),
            "sa": dict(zip(HOSTS, [1, 1, 2, 2])), "sb": dict(zip(HOSTS, [1, 1, 2, 2]))}


def routed(ports, change=lambda text: text):
    return imported(dump(two_tiers()), change(forwarding_tables(two_tiers(), ports)))


def flows_of(experiment, *settings):
    return logged_result(experiment, "recursive-doubling", "1MiB", *settings)[1]


def spines_used(flows):
    return {link.split(":")[0] for flow in flows for link in flow["links"].split() if link.startswith("s")}


def test_build_names_missing_uneven_and_slow_cables():
    cables = two_tiers([f"n{i} a" for i in range(6)], ["la", "lb", "lc"])[:-1]  # without lc to sb
    cables[0] = (*cables[0][:4], "1xHDR")
    cables.append((Switch("lb"), 5, Switch("sa"), 5, "4xHDR"))
    assert set(answer("build", imported(dump(cables, ports=8)))["findings"]) >= {
        "no cable joins lc and sb",
        "lb and sa have 2 cables where most pairs have 1",
        "the cable from n0.a:1 to la:1 is slow: 50 Gb/s where most of its tier run at 200 Gb/s",
        "oversubscription 2:1 (400 Gb/s down, 200 Gb/s up): lc",
        "oversubscription 0.667:1 (400 Gb/s down, 600 Gb/s up): lb",
        "oversubscription 0.625:1 (250 Gb/s down, 400 Gb/s up): la"}


def test_alpha_and_beta_come_from_the_graph():
    # The NIC, 3 switches and 2 cables between them; lb has two hosts on one cable.
    experiment = imported(dump(two_tiers()[:-1]), efficiency=0.9, cable_latency={"leaf_spine": "50ns"})
    assert_holds(result(experiment, "ring", "1MiB"), alpha_s=exactly((1 + 3 * 0.3 + 2 * 0.05) * US),
                 beta_Bps=exactly(0.9 * HDR / 2))


def test_a_spare_switch_on_a_spine_leaves_beta_alone():
    # No path between hosts crosses it, so the tree is still non-blocking.
    experiment = imported(dump(two_tiers() + [(Switch("spare"), 1, Switch("sa"), 3, "4xHDR")]))
    assert result(experiment, "ring", "1MiB")["beta_Bps"] == exactly(HDR)


def test_a_leaf_whose_servers_are_all_absent_has_no_oversubscription():
    spare = [(Switch("spare"), port, Switch(spine), 3, "4xHDR") for port, spine in ((1, "sa"), (2, "sb"))]
    findings = answer("build", imported(dump(two_tiers() + spare)))["findings"]
    assert "without servers (0 Gb/s down, 400 Gb/s up): spare" in findings


def test_global_cables_limit_beta():
    # The 8 endpoints of a group share its 2 global cables of 400 Gb/s.
    experiment = imported(exported(dragonfly(3, 4, 2, 1), "cables"))
    assert result(experiment, "ring", "1MiB")["beta_Bps"] == exactly(50e9 * 2 / 8)


@pytest.mark.parametrize("policy", ["static", "spray"])
@pytest.mark.parametrize("servers, ports", [(32, 8), (16, 8), (16, 4)], ids=["two tiers", "parallel", "three tiers"])
def test_an_import_takes_as_long_as_its_original(policy, servers, ports):
    def times(experiment):
        return [row["simulated_s"] for row in results(experiment, FLOW, "job.sizes=1MiB", f"routing.policy={policy}")]
    original = fat_tree(servers, ports)
    assert times(imported(exported(original, "ibnetdiscover"))) == exactly(times(original))


@pytest.mark.parametrize("policy", ["static", "ecmp", "spray", "adaptive"])
def test_every_policy_keeps_to_the_cables_that_are_there(policy):
    # Without lb to sb, both pairs of the second step share the cables of sa.
    row, flows, _ = logged_result(imported(dump(two_tiers()[:-1])), "recursive-doubling", "1MiB",
                                  f"routing.policy={policy}")
    assert spines_used(flows) == {"sa"}
    assert row["simulated_s"] == exactly((1.3 + 1.9) * US + 3 * MIB / HDR)


@pytest.mark.parametrize("collective, algorithm", [
    (collective, name) for collective, names in ALGORITHMS.items() for name in names])
def test_every_algorithm_runs_as_on_the_original(collective, algorithm):
    original = fat_tree(8, 8, accelerators_per_server=2)
    settings = algorithm, "1MiB", FLOW, f"job.collective={collective}"
    copy = imported(exported(original, "ibnetdiscover"))
    assert_holds(result(copy, *settings),
                 **{key: exactly(result(original, *settings)[key]) for key in ("model_s", "simulated_s")})


def test_a_host_list_takes_real_names():
    experiment = imported(dump(two_tiers()))
    flows = flows_of(experiment, setting("job.placement", {"hosts": "n[4,1]"}))
    assert {flow["src"]: flow["links"].split()[0] for flow in flows} == {0: "n4.mlx5_0:1", 1: "n1.mlx5_0:1"}
    assert "n7" in invoke("run", experiment, setting("job.placement", {"hosts": "n[1,7]"}), status=2).stderr


@pytest.mark.parametrize("fault", [{"switch": "sa"}, {"cable": "la:3"}, {"cable": "sa:2"}])
@pytest.mark.parametrize("policy", ["static", "tables"])
def test_faults_take_real_names_and_are_routed_round(fault, policy):
    experiment = routed(by_first_spine()) if policy == "tables" else imported(dump(two_tiers()))
    assert spines_used(flows_of(experiment, setting("faults", [fault]))) == {"sb"}


def test_slurm_gets_real_names():
    assert exported(imported(dump(two_tiers())), "slurm").splitlines()[:2] == [
        "SwitchName=la Nodes=n[1-2]", "SwitchName=lb Nodes=n[3-4]"]


@pytest.mark.parametrize("change", [
    lambda text: text,
    lambda text: "$ cat opensm-lfts.dump\r\n" + text.replace("\n", "\r\n"),
    lambda text: "\n".join(line.partition(" #")[0] for line in text.splitlines()),
    lambda text: re.sub(r"\d+ lids dumped\n", "", text).rstrip(),
    lambda text: re.sub(r"\d+ lids dumped", "Multicast mlids [0xc000-0xc3ff] of switch Lid 1\n0xc000  x x", text),
    lambda text: text.replace(" ", "\u00a0"),
], ids=["clean", "prompt and crlf", "lids only", "no last lines", "multicast", "no-break spaces"])
def test_tables_are_followed_where_static_would_do_better(change):
    row, flows, _ = logged_result(routed(by_first_spine(), change), "recursive-doubling", "1MiB")
    assert spines_used(flows) == {"sa"}
    assert row["simulated_s"] == exactly((1.3 + 1.9) * US + 3 * MIB / HDR)


@pytest.mark.parametrize("switch, port, words", [
    ("sa", None, "sa has no entry for n3.mlx5_0"),
    ("sa", 1, "the route to n3.mlx5_0 is a loop: la:3, sa:1, and back to la"),
    ("sa", 4, "sa sends what is for n3.mlx5_0 to its port 4, which has no cable"),
    ("lb", 2, "lb sends what is for n3.mlx5_0 to its port 2, which leads to n4.mlx5_0"),
])
def test_a_bad_entry_is_named(switch, port, words):
    ports = by_first_spine()
    ports[switch][HOSTS[2]] = port
    if port is None:
        del ports[switch][HOSTS[2]]
    assert words in " ".join(invoke("run", routed(ports), status=2).stderr.split())


@pytest.mark.parametrize("change, words", [
    (lambda text: "".join(text.splitlines(keepends=True)[:9]), "the table that begins on line 7 is cut short"),
    (lambda text: text.replace("8 lids dumped\n", "").rpartition("2 # ")[0], "this entry is cut short"),
    (lambda text: text + text, "tables.txt:25: la already has a table"),
    (lambda text: text.replace("guid 0x0000", "guid 0x1111"), "are these its tables?"),
    (lambda text: "nothing\n", "there is no forwarding table here"),
], ids=["cut short", "cut in a port", "twice", "another fabric's", "none"])
def test_broken_tables_are_refused(change, words):
    assert words in " ".join(invoke("run", routed(by_first_spine(), change), status=2).stderr.split())


def test_tables_that_end_in_an_error_but_have_every_host():
    # A ring of 4 has 6 steps, each of a quarter of the buffer and through two switches.
    experiment = importing(FIXTURES / "trailer.txt", FIXTURES / "trailer.fts")
    assert result(experiment, "ring", "1GB")["simulated_s"] == exactly(6 * (GB / 4 / HDR + 1.6 * US))


SCALE_UP = {"bandwidth": "450GB/s"}


def on_rails(rails_of_servers):
    """Adapter i of each server is on the switch that the i-th letter of its text names."""
    adapters = [(f"n{server} mlx5_{i}", rail) for server, own in enumerate(rails_of_servers)
                for i, rail in enumerate(own)]
    return [(adapter, 1, Switch(rail), port, "4xHDR") for port, (adapter, rail) in enumerate(adapters, 1)]


@pytest.mark.parametrize("algorithm", TEXTBOOK + ["hierarchical-ring", "multi-ring"])
def test_isolated_rails_take_as_long_as_their_original(algorithm):
    original = rails(8, 2, 4, spines="isolated", scale_up=SCALE_UP)
    copy = imported(exported(original, "ibnetdiscover"), scale_up=SCALE_UP)
    expected = result(original, algorithm, "1MiB", FLOW)["simulated_s"]
    assert result(copy, algorithm, "1MiB")["simulated_s"] == exactly(expected)


def test_a_ring_over_separate_rails():
    # Each of 14 steps takes an eighth of the buffer over a scale-up link of 1 us and one switch.
    experiment = imported(dump(on_rails(["ab"] * 4), ports=8), scale_up=SCALE_UP)
    assert result(experiment, "ring", "1GB")["simulated_s"] == exactly(14 * (GB / 8 / HDR + 2.3 * US))
    assert "isolated rails" in findings_of(experiment)
    assert answer("build", experiment)["audit"]["all_pairs_joined"]
    del experiment["fabric"]["scale_up"]
    assert "add fabric.scale_up" in invoke("run", experiment, status=2).stderr


@pytest.mark.parametrize("servers", [["ab", "ba"], ["aabb", "abab"], ["ab", "a", "ab"], ["abc", "cb", "ac"]], ids=str)
def test_every_pair_meets_on_rails_of_any_order(servers):
    cables = on_rails(servers)
    _, flows, _ = logged_result(imported(dump(cables, ports=8), scale_up=SCALE_UP), "pairwise", "1MiB",
                                "job.collective=all-to-all")
    assert len(flows) == len(cables) * (len(cables) - 1)
    rail_of = {adapter.replace(" ", "."): rail for adapter, _, rail, _, _ in cables}
    for flow in flows:
        hops = [link.split(":")[0] for link in flow["links"].split()]
        (source, _), (target, _) = (cables[flow[end]][0].split() for end in ("src", "dst"))
        network = [hop for hop in hops if hop in rail_of or hop in rail_of.values()]
        if source != target:
            adapter, switch = network
            assert adapter.startswith(source) and rail_of[adapter] == switch and switch in servers[int(target[1])]


def test_servers_without_a_common_rail_are_named():
    experiment = imported(dump(on_rails(["ab", "a", "b"])), scale_up=SCALE_UP)
    assert "no path joins n1 and n2" in answer("build", experiment)["findings"]
    assert re.search("no rail joins n[12] and n[12]", invoke("run", experiment, status=3).stderr)


def test_beta_knows_a_narrow_cut_between_switches_of_one_tier():
    # Two cables of a ring of 8 switches join its halves of 4 hosts each.
    cables = [cable for i in range(8) for cable in ((f"n{i} a", 1, Switch(f"s{i}"), 1, "4xHDR"),
                                                    (Switch(f"s{i}"), 2, Switch(f"s{(i + 1) % 8}"), 3, "4xHDR"))]
    assert result(imported(dump(cables)), "ring", "1MiB")["beta_Bps"] == exactly(2 * HDR / 4)


def test_a_torus_that_no_fat_tree_of_its_switches_could_match():
    rows = [f"n{i}.0,1,r{i},1,endpoint,400\nr{i},2,r{i // 8 * 8 + (i + 1) % 8},3,local,400\n"
            f"r{i},4,r{(i + 8) % 64},5,local,400\n" for i in range(64)]
    experiment = imported("from,from_port,to,to_port,tier,speed_gbps\n" + "".join(rows))
    # Halving an 8 x 8 torus cuts 16 cables, and its furthest switches are 8 hops apart.
    assert_holds(answer("size", experiment)["closed_form"], switches=64, local_links=128, radix=5, tiers=None,
                 bisection_gbps=16 * 400, alpha_s=exactly((1 + 9 * 0.3) * US))
    assert_holds(result(experiment, "ring", "1MiB"), ranks=64, beta_Bps=exactly(16 * 50e9 / 32))
    assert "the graph's own" in findings_of(experiment)
