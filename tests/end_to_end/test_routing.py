"""Each policy's paths, worked out again from its rule, and the times on those paths against the reference replay.

Servers have one accelerator and are packed unless a test says otherwise, so rank i is on endpoint node{i}.0.
"""
import random
import re
from collections import Counter

import pytest

from graphs import Wiring
from reference import assert_agrees, path_of
from support import (CONFIGS, FLOW, STUDIES, US, dragonfly, exactly, fat_tree, invoke, logged_result, rails,
                     result, setting)

RANDOM = "job.placement=random"
SPRAY = "routing.policy=spray"
TREES = {
    "two tiers": fat_tree(16, 8),
    "part of a leaf": fat_tree(14, 8, tiers=2),
    "oversubscribed": fat_tree(18, 8, oversubscription=3),
    "three tiers": fat_tree(16, 4),
    "part of a pod": fat_tree(22, 6, tiers=3, oversubscription={"spine": 2}),
}
DRAGONFLIES = {
    "all-to-all": dragonfly(5, 2, 2, 4, 2),
    "grid": dragonfly(5, 4, 1, 2, 2, group={"shape": "grid", "rows": 2, "columns": 2, "links_in_row": 2}),
    "leaf-spine": dragonfly(4, 4, 2, 3, 2, group={"shape": "leaf-spine", "leaves": 2, "spines": 2}),
}


def each(fabrics):
    return pytest.mark.parametrize("fabric", fabrics.values(), ids=fabrics)


def ends_of(flow, wiring):
    links = list(path_of(flow))
    return wiring.ends[links[0]][0], wiring.ends[links[-1]][1]


def paths_by_pair(flows):
    """Fails unless each pair of ranks keeps one path."""
    paths = {(flow["src"], flow["dst"]): flow["links"].split() for flow in flows}
    assert all(paths[flow["src"], flow["dst"]] == flow["links"].split() for flow in flows)
    return paths


def with_loads(flows):
    """Each flow in the order of choosing, with the number of flows then under way on each link."""
    chosen = []
    for flow in sorted(flows, key=lambda flow: (round(flow["start_s"], 13), flow["channel"], flow["src"], flow["dst"])):
        now = flow["start_s"] * (1 + 1e-12)
        yield flow, Counter(link for other in chosen if other["end_s"] > now for link in path_of(other))
        chosen.append(flow)


def test_ecmp_connections_are_equal_flows_with_paths_of_their_own():
    row, flows, links = logged_result(fat_tree(16, 8), "ring", "64MB", "job.placement=spread", "routing.policy=ecmp",
                                      "routing.connections=4", "simulation.engine=both")
    assert Counter(flow["bytes"] for flow in flows) == {64e6 / 16 / 4: 4 * 16 * 30}
    by_step = [sorted(flow["links"] for flow in flows if flow["step"] == step) for step in range(30)]
    assert by_step == 30 * by_step[:1]
    # A pair has 4 x 2 paths, and four draws from 8 give 3.3 different ones on average.
    assert 2.5 * 16 < len(set(by_step[0])) < 4 * 16
    assert_agrees(row, flows, links)


def even_split(hops, wiring, vertex, share=1.0):
    shares = Counter()
    for link in hops[vertex]:
        part = share / len(hops[vertex])
        shares.update({link: part})
        shares.update(even_split(hops, wiring, wiring.ends[link][1], part))
    return shares


@each(TREES)
@pytest.mark.parametrize("cut", [False, True], ids=["intact", "cut"])
def test_spray_splits_evenly_at_each_hop(fabric, cut):
    wiring = Wiring(fabric)
    dead = [link for link, tier in wiring.tier.items() if tier == "leaf-spine"][:cut]
    faults = [setting("faults", [{"cable": link}]) for link in dead]
    row, flows, links = logged_result(fabric, "recursive-doubling", "1MB", SPRAY, FLOW, RANDOM, *faults)
    for flow in flows:
        source, goal = ends_of(flow, wiring)
        assert path_of(flow) == exactly(even_split(wiring.towards(goal, wiring.both_ways(dead)), wiring, source))
    assert_agrees(row, flows, links)


@each({**DRAGONFLIES, "minimal wiring": fat_tree(14, 8, tiers=2, wiring="minimal")})
def test_spray_conserves_flow(fabric):
    wiring = Wiring(fabric)
    row, flows, links = logged_result(fabric, "recursive-doubling", "1MB", SPRAY, FLOW, RANDOM)
    carried = Counter()
    for flow in flows:
        net = Counter()
        for link, share in path_of(flow).items():
            net.update(dict(zip(wiring.ends[link], (-share, share))))
            carried[link] += share * flow["bytes"]
        source, goal = ends_of(flow, wiring)
        assert {vertex: sum for vertex, sum in net.items() if abs(sum) > 1e-12} == exactly({source: -1, goal: 1})
    assert {link["link"]: link["bytes"] for link in links} == exactly(carried)
    assert any("*" in flow["links"] for flow in flows)
    assert_agrees(row, flows, links)


@each({**TREES, "shared rails": rails(7, 2, 4), "minimal wiring": fat_tree(22, 8, tiers=2, wiring="minimal"),
       "many spines": fat_tree(48, 12), "many cores": fat_tree(48, 8, tiers=3)})
@pytest.mark.parametrize("seed", range(3))
def test_spray_under_faults_loads_each_link_as_if_it_had_no_bundles(fabric, seed):
    """The reference knows every link of each flow, and its capacity."""
    wiring, draw = Wiring(fabric), random.Random(seed)
    dead, *slow = draw.sample([link for link, tier in wiring.tier.items() if tier != "endpoint"], 1 + seed)
    faults = setting("faults", [{"cable": dead}, *({"cable": link, "capacity": 0.3} for link in slow
                                                   if link != wiring.reverse[dead])])
    row, flows, links = logged_result(fabric, "rabenseifner", "10MB", SPRAY, FLOW, RANDOM, "job.ranks=12", faults)
    carried = Counter()
    for flow in flows:
        source, goal = ends_of(flow, wiring)
        assert path_of(flow) == exactly(even_split(wiring.towards(goal, wiring.both_ways([dead])), wiring, source))
        carried.update({link: share * flow["bytes"] for link, share in path_of(flow).items()})
    assert {link["link"]: link["bytes"] for link in links} == exactly(carried)
    assert_agrees(row, flows, links)


@pytest.mark.parametrize("engine", ["simgrid", "both"])
def test_simgrid_refuses_spray_by_name(engine):
    done = invoke("run", fat_tree(16, 8), SPRAY, f"simulation.engine={engine}", status=2)
    assert all(word in done.stderr for word in ("routing.policy", "spray", "simulation.engine: flow"))
    assert done.stdout == ""


def test_simgrid_runs_a_spray_that_never_splits():
    # One switch: 6 steps of 1.3 us and 1 MB.
    assert result(fat_tree(4), "ring", "4MB", SPRAY)["simulated_s"] == exactly(6 * 21.3 * US)


@pytest.mark.parametrize("policy", ["spray", "adaptive", "ugal"])
def test_a_platform_cannot_hold_routes_that_split_or_change(policy):
    done = invoke("export", CONFIGS / "dragonfly.yaml", f"routing.policy={policy}",
                  options=["--as", "simgrid", "-o", "platform"], status=2)
    assert f"cannot express {policy}" in done.stderr


def candidates(hops, wiring, vertex):
    if not hops[vertex]:
        return [[]]
    return [[link, *rest] for link in hops[vertex] for rest in candidates(hops, wiring, wiring.ends[link][1])]


@each(TREES)
@pytest.mark.parametrize("pacing", ["lockstep", "rendezvous"])
def test_adaptive_takes_the_first_of_the_least_loaded(fabric, pacing):
    wiring = Wiring(fabric)
    slow = [link for link, tier in wiring.tier.items() if tier == "leaf-spine"][0]
    capacity = dict.fromkeys(wiring.both_ways([slow]), 0.4)
    row, flows, links = logged_result(fabric, "rabenseifner", "16MB", "routing={policy: adaptive, per: flow}", FLOW,
                                      RANDOM,
                                      f"simulation.pacing={pacing}",
                                      setting("faults", [{"cable": slow, "capacity": 0.4}]))
    for flow, load in with_loads(flows):
        source, goal = ends_of(flow, wiring)
        best = min(candidates(wiring.towards(goal), wiring, source),
                   key=lambda path: max((load[link] / capacity.get(link, 1) for link in path[1:-1]), default=0))
        assert flow["links"].split() == best, flow
    assert_agrees(row, flows, links, pacing=pacing)


def test_adaptive_flows_choose_in_the_order_of_their_ranks():
    # Ranks 0, 2, 4 and 6 are on servers 3, 2, 1 and 0, and take leaf0's uplinks 5 to 8 in that order.
    _, flows, _ = logged_result(STUDIES / "failed-cables.yaml", "ring", "8MB", "faults=null",
                                "routing={policy: adaptive, per: flow}",
                                "job.placement.accelerators=[3, 4, 2, 5, 1, 6, 0, 7]")
    paths = paths_by_pair(flows)
    assert [paths[rank, rank + 1][:2] for rank in (0, 2, 4, 6)] == [[f"node{3 - i}.0:1", f"leaf0:{5 + i}"]
                                                                    for i in range(4)]


def groups_on(path):
    """The groups that a path visits, in order."""
    groups = re.findall(r"g(\d+)s", " ".join(path))
    return [int(group) for group, before in zip(groups, [None, *groups]) if group != before]


@each(DRAGONFLIES)
def test_valiant_goes_by_one_third_group(fabric):
    wiring = Wiring(fabric)
    row, flows, links = logged_result(fabric, "rabenseifner", "1MB", "routing={policy: valiant, per: flow}", RANDOM,
                                      "simulation.engine=both")
    minimal = paths_by_pair(logged_result(fabric, "rabenseifner", "1MB", RANDOM, FLOW)[1])
    for pair, path in paths_by_pair(flows).items():
        assert all(wiring.ends[a][1] == wiring.ends[b][0] for a, b in zip(path, path[1:]))
        assert (path[0], path[-1]) == (minimal[pair][0], minimal[pair][-1])
        if len(groups_on(minimal[pair])) == 1:
            assert path == minimal[pair]
        else:
            assert len(groups_on(path)) == len(set(groups_on(path))) == 3
    assert_agrees(row, flows, links)


def test_valiant_draws_its_third_groups_evenly_from_the_routing_seed():
    def thirds(seed):
        _, flows, _ = logged_result(dragonfly(5, 4, 3, 1), "ring", "60", "routing={policy: valiant, per: flow}", FLOW,
                                    "job.placement=spread", f"simulation.seed={seed}")
        visits = [groups_on(path) for _, path in sorted(paths_by_pair(flows).items())]
        return [(third - first) % 5 for first, third, _ in visits]

    # Each of 60 pairs goes to the next group, by one of the other three: 20 each, with a deviation of 3.7.
    drawn = thirds("{routing: 1, placement: 9}")
    assert set(drawn) == {2, 3, 4} and all(8 < count < 32 for count in Counter(drawn).values())
    assert drawn == thirds(1) != thirds(2)


@each(DRAGONFLIES)
@pytest.mark.parametrize("pacing", ["lockstep", "rendezvous"])
def test_ugal_weighs_load_by_hops(fabric, pacing):
    job = ["recursive-doubling", "1MB", FLOW, f"simulation.pacing={pacing}"]
    minimal, detour = (paths_by_pair(logged_result(fabric, *job, f"routing={routing}")[1])
                       for routing in ("{policy: static}", "{policy: valiant, per: flow}"))
    row, flows, links = logged_result(fabric, *job, "routing={policy: ugal, per: flow}")
    for flow, load in with_loads(flows):
        best = min((paths[flow["src"], flow["dst"]] for paths in (minimal, detour)),
                   key=lambda path: len(path[1:-1]) * max((load[link] for link in path[1:-1]), default=0))
        assert flow["links"].split() == best, flow
    assert {len(groups_on(flow["links"].split())) for flow in flows} == {1, 2, 3}
    assert_agrees(row, flows, links, pacing=pacing)
