"""Speeds by tier, switches by role, and cables down and up."""
import json
import math
import random
from fractions import Fraction
from pathlib import Path

import pytest

from graphs import exported
from support import CONFIGS, FLOW, GB, US, answer, assert_holds, dragonfly, exactly, fat_tree, invoke, rails, result

FAST_SPINES = fat_tree(1024, link_speed={"endpoint": "400G", "leaf_spine": "800G"})


def forms(experiment, *settings):
    return answer("size", experiment, *settings)["closed_form"]


def refusal(experiment, *settings):
    return invoke("size", experiment, *settings, status=2).stderr


def test_800g_between_the_switches():
    built = answer("build", FAST_SPINES)
    # 24 switches of 51.2 Tb/s at 1,494 W, and 1,024 modules of 14 W
    assert_holds(built["closed_form"], leaf_switches=16, leaf_down=64, leaf_up=32, spine_switches=8, power_w=50192,
                 oversubscription=1, bisection_gbps=512 * 400)
    assert (built["graph"]["power_w"], built["counts_verdict"]) == (50192, "match")
    assert_holds(built["audit"], unused_ports=0, bisection_gbps=512 * 400)


def test_cables_down_may_need_the_breakout_that_faster_uplinks_bring():
    # 96 / 2 + 16 = 64 ports of 800G, though a lone switch would have ports of 400G
    assert_holds(forms(FAST_SPINES, "fabric.leaf={down: 96, up: 16}"), tiers=2, leaf_switches=11, oversubscription=3)
    assert_holds(forms(fat_tree(8192, link_speed={"spine_core": "800G"}), "fabric.spine={down: 96, up: 16}"),
                 tiers=3, spine_switches=86, spine_oversubscription=3)


@pytest.mark.parametrize("form", ["cables", "ibnetdiscover"])
def test_an_import_of_it_draws_the_same_power(form):
    Path("fabric.txt").write_text(exported(FAST_SPINES, form))
    built = answer("build", {"fabric": {"kind": "imported", "file": "fabric.txt"}})
    assert (built["graph"]["power_w"], built["audit"]["unused_ports"]) == (50192, 0)
    assert answer("build", built["experiment"])["graph"] == built["graph"]


def test_an_import_keeps_the_speeds_of_the_tiers_below_those_given():
    Path("fabric.csv").write_text(exported(fat_tree(8, 4, link_speed="100G"), "cables"))
    imported = {"fabric": {"kind": "imported", "file": "fabric.csv", "link_speed": {"leaf_spine": "50G"}}}
    assert {tuple(line.split(",")[4::2]) for line in exported(imported, "cables").splitlines()[1:]} == {
        ("endpoint", "100"), ("leaf-spine", "50")}


@pytest.mark.parametrize("seed", range(40))
def test_the_division_of_a_leafs_ports(seed):
    draw = random.Random(seed)
    below, above, port = (draw.choice([100, 200, 300, 400, 800]) for _ in range(3))
    ports, ratio = draw.randint(32, 64), Fraction(draw.randint(2, 8), 2)
    rounding = draw.choice(["up", "down"])
    down, up = (ports * (port // speed) if speed <= port else ports // math.ceil(speed / port)
                for speed in (below, above))
    ratios = {u: Fraction(math.floor((1 - Fraction(u, up)) * down) * below, u * above) for u in range(1, up + 1)}
    fitting = [u for u in ratios if (ratios[u] <= ratio if rounding == "up" else ratios[u] >= ratio)]
    expected = min(fitting) if rounding == "up" else max(fitting)
    found = forms(fat_tree(2, tiers=2, switch={"ports": ports, "port_speed": f"{port}G"}, oversubscription=float(ratio),
                           uplink_rounding=rounding, link_speed={"endpoint": f"{below}G", "leaf_spine": f"{above}G"}))
    assert_holds(found, leaf_up=expected, oversubscription=exactly(float(ratios[expected])))


@pytest.mark.parametrize("leaf, settings, down, up", [
    ({"down": 20, "up": 5}, [], 20, 5),
    ({"down": 20}, [], 20, 10),  # 800G up, so half as many
    ({"down": 20}, ["fabric.oversubscription=3"], 20, 4),
    ({"down": 20}, ["fabric.oversubscription=3", "fabric.uplink_rounding=down"], 20, 3),
    ({"up": 5}, ["fabric.oversubscription=2.25"], 22, 5),
    ({"up": 5}, ["fabric.oversubscription=2.25", "fabric.uplink_rounding=down"], 23, 5),
])
def test_given_cables_leave_ports_spare(leaf, settings, down, up):
    sized = answer("size", {"fabric": {**FAST_SPINES["fabric"], "leaf": leaf}}, *settings)
    assert_holds(sized["closed_form"], leaf_down=down, leaf_up=up, leaf_switches=math.ceil(1024 / down))
    assert forms(sized["experiment"]) == sized["closed_form"]


def test_the_spines_cables_down_make_the_pods():
    built = answer("build", CONFIGS / "meta-24k.yaml")
    # 8 pods of 16 spines. The 8 x 28 cables of one position need 3.5 cores, and 4 divides 28.
    assert_holds(built["graph"], leaf_switches=1536, spine_switches=8 * 16, core_switches=16 * 4)
    assert "3 tiers in 8 pods" in invoke("size", CONFIGS / "meta-24k.yaml").stdout


def test_each_role_has_its_latency_and_power():
    roles = {"leaf": {"latency": "100ns", "power": "1W"}, "spine": {"latency": "200ns", "power": "10W"},
             "core": {"latency": "700ns", "power": "100W"}}
    tree = fat_tree(16, 4, optics={"module_power": 0}, **roles)
    assert_holds(forms(tree), alpha_s=exactly(2.3 * US), power_w=8 + 80 + 400)
    Path("fabric.csv").write_text(exported(tree, "cables"))
    imported = {"fabric": {"kind": "imported", "file": "fabric.csv", "optics": {"module_power": 0}, **roles}}
    for experiment in (tree, imported):
        row = result(experiment, "recursive-doubling", 0, "job.placement={accelerators: [0, 15]}")
        assert_holds(row, simulated_s=exactly(2.3 * US), verdict="match")
        assert answer("build", experiment)["graph"]["power_w"] == 488


def test_one_flow_cannot_fill_a_port_through_slower_uplinks():
    tree = fat_tree(8, 4, tiers=2, link_speed={"endpoint": "400G", "leaf_spine": "100G"})
    far = ["job.placement={accelerators: [0, 7]}", FLOW]
    assert result(tree, "recursive-doubling", "1GB", *far)["simulated_s"] == exactly(GB / 12.5e9 + 1.9 * US)
    sprayed = result(tree, "recursive-doubling", "1GB", *far, "routing.policy=spray")
    assert_holds(sprayed, simulated_s=exactly(GB / 50e9 + 1.9 * US), verdict="match")


def test_a_lone_speed_is_the_endpoints():
    changed = forms(fat_tree(1024, link_speed="200G"), "fabric.link_speed.leaf_spine=400G")
    assert_holds(changed, sustained_gbps=200, leaf_down=64, leaf_up=32)


@pytest.mark.parametrize("settings, words", [
    (["fabric.leaf={down: 100, up: 32}"],
     ["fabric.leaf:", "64 down with 32 up", "100 down with 14 up", "82 such ports"]),
    (["fabric.leaf.down=100"], ["fabric.leaf.down:", "50 up at 800 Gb/s, for 1:1"]),
    (["fabric.spine.down=65"], ["fabric.spine.down:", "the most is 64"]),
    (["fabric.leaf={down: 8, up: 8}", "fabric.oversubscription=2"], ["fabric.oversubscription:", "already give"]),
    (["fabric.spine={down: 8, up: 8}", "fabric.oversubscription.spine=2"], ["oversubscription.spine:", "already give"]),
    (["fabric.tiers=2", "fabric.spine.down=10"], ["fabric.tiers:", "a spine with 16 cables down"]),
    (["fabric.spine={ports: 1, port_speed: 100G}"], ["fabric.spine:", "radix of 0"]),
    (["fabric.link_speed.leaf_spine=800"], ["fabric.link_speed.leaf_spine:", "needs a unit"]),
])
def test_bad_input_names_the_key_and_what_would_fit(settings, words):
    said = refusal(FAST_SPINES, *settings)
    assert all(word in said for word in words), said


def test_a_ratio_under_one_gets_a_question():
    assert "was 4:1 meant?" in invoke("size", fat_tree(64, oversubscription=0.25)).stderr
    assert "meant" not in invoke("size", fat_tree(64, oversubscription="7:1")).stderr


@pytest.mark.parametrize("key, value", [("core.ports", 32), ("spine.up", 4), ("link_speed.spine_core", "100G")])
def test_keys_of_a_tier_that_is_not_there_get_a_note(key, value):
    assert "does not apply here" in invoke("size", FAST_SPINES, f"fabric.{key}={value}").stderr


def dragonfly_plus(groups, leaves, spines, endpoints, global_ports=0, **keys):
    return dragonfly(groups, 0, endpoints, global_ports,
                     group={"shape": "leaf-spine", "leaves": leaves, "spines": spines},
                     **keys)


def test_a_tapered_dragonfly_plus():
    tapered = dragonfly_plus(1, 15, 16, 64, link_speed="200G", switch={"ports": 128})
    assert_holds(forms(tapered), sustained_gbps=50, bisection_gbps=480 * 50)
    assert_holds(forms(tapered, "fabric.group.links_per_pair=2"), sustained_gbps=100, local_links=480)
    assert forms(tapered, "fabric.link_speed.local=400G")["sustained_gbps"] == 100


def test_the_roles_of_a_dragonfly_plus():
    plus = dragonfly_plus(2, 2, 1, 1, 1, leaf={"latency": "100ns", "power": "1W"},
                          spine={"latency": "500ns", "power": "10W"},
                          cables={"global": "copper"})
    assert_holds(answer("build", plus)["graph"], power_w=24)
    row = result(plus, "recursive-doubling", 0, "job.placement={accelerators: [0, 3]}")
    assert_holds(row, simulated_s=exactly(2.2 * US), verdict="match")


def test_a_dragonflys_blocking_factor_is_of_bandwidth():
    mixed = dragonfly(3, 4, 2, 1, link_speed={"endpoint": "100G", "global": "200G"})
    # 8 x 100G against 2 x 200G. The middle cuts two arcs.
    assert_holds(forms(mixed), blocking_factor=2, sustained_gbps=50, bisection_gbps=400)
    # 2 + 3 cables of half a port, and one of a whole
    assert "needs 3.5 ports of 200 Gb/s" in refusal(mixed, "fabric.switch.ports=3")
    assert answer("build", mixed, "fabric.switch.ports=4")["counts_verdict"] == "match"


def test_a_dragonfly_for_so_many_accelerators():
    sized = answer("run", dragonfly(None, 4, 2, 2, "auto", accelerators=20), "fabric.groups=null", "job.sizes=8")
    # Groups of 8, each with 8 global ports for two others
    assert_holds(sized["closed_form"], groups=3, links_per_arc=4, endpoints=24, global_links=12)
    assert {row["ranks"] for row in sized["results"]} == {20}
    assert answer("run", sized["experiment"])["results"] == sized["results"]


def test_its_groups_make_whole_servers():
    odd = dragonfly(None, 3, 2, 2, accelerators=4, accelerators_per_server=4)
    assert forms(odd, "fabric.groups=null")["groups"] == 2
    assert "fabric.accelerators: 10 groups" in refusal(odd, "fabric.groups=null", "fabric.accelerators=60")


def test_beside_groups_the_accelerators_are_ignored():
    done = invoke("size", dragonfly(3, 4, 2, 2, accelerators=1000))
    assert "24 accelerators" in done.stdout and "fabric.accelerators does not apply" in done.stderr


@pytest.mark.parametrize("experiment, switches, cables", [
    (fat_tree(2048), 96, 2048), (rails(2048, 8, spines="isolated"), 768, 16384), (fat_tree(65536), 5120, 131072)])
def test_deepseeks_comparison(experiment, switches, cables):
    """Table 3 of arXiv 2505.09343."""
    graph = answer("build", experiment)["graph"]
    assert (graph["switches"], graph["links"] - graph["endpoint_links"]) == (switches, cables)


def exported_and_imported(fabric, form, *settings):
    invoke("export", fabric, options=["--as", form, "-o", "fabric.txt"])
    return invoke("build", {"fabric": {"kind": "imported", "file": "fabric.txt"}}, *settings, options=["--format=json"])


def test_spare_ports_keep_their_power_through_a_dump():
    fabric = fat_tree(512, link_speed={"endpoint": "400G", "leaf_spine": "800G"}, leaf={"down": 16, "up": 16},
                      spine={"down": 32})
    imported = json.loads(exported_and_imported(fabric, "ibnetdiscover").stdout)
    assert imported["graph"]["power_w"] == answer("build", fabric)["graph"]["power_w"]


def test_a_cable_list_names_its_guess_of_the_ports():
    fabric = fat_tree(1024, leaf={"ports": 32})
    assert "give fabric.leaf.ports" in exported_and_imported(fabric, "cables").stderr
    told = exported_and_imported(fabric, "cables", "fabric.leaf.ports=32")
    assert told.stderr == ""
    assert json.loads(told.stdout)["graph"]["power_w"] == answer("build", fabric)["graph"]["power_w"]


def test_the_switch_that_would_fit_is_the_smallest():
    """One cable of 2 ports down, and three of 4 ports up; 16 ports give a radix of 8 and of 4."""
    fabric = fat_tree(2, link_speed={"endpoint": "400G", "leaf_spine": "800G"}, leaf={"down": 1, "up": 3}, tiers=2,
                      switch={"ports": 6, "port_speed": "200G"})
    assert "a switch of 16 such ports" in " ".join(invoke("size", fabric, status=2).stderr.split())
