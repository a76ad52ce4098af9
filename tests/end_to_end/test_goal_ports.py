"""Which ports a GOAL file's messages take, and what its ranks stand for."""
import random
from pathlib import Path

import pytest

from programs import HOP, MB, goal, refusal, row_of
from support import MS, US, answer, exactly, invoke, parse_csv

SERVERS = ["fabric.accelerators_per_server=4", "fabric.scale_up={bandwidth: 450GB/s}"]
AS_SERVERS = [*SERVERS, "workload.rank=server"]


def messages(*nics):
    """Rank 0 sends 1 MB to rank 1 by each of these NICs."""
    return goal([f"send {MB}b to 1 tag {tag} nic {nic}" for tag, nic in enumerate(nics)],
                [f"recv {MB}b from 0 tag {tag} nic {nic}" for tag, nic in enumerate(nics)])


@pytest.mark.parametrize("engine", ["flow", "simgrid"])
@pytest.mark.parametrize("nics, ports, milliseconds", [((0, 1, 0), 2, 2), ((0, 1, 0), 1, 3), ((0, 2), 2, 2),
                                                       ((5, 2), 2, 1), ((0, 1), 4, 1), ((3, 3), 4, 0.5)])
def test_a_nic_picks_a_port_unless_the_file_names_only_one(engine, nics, ports, milliseconds):
    row = row_of(messages(*nics), f"fabric.ports_per_accelerator={ports}", f"simulation.engine={engine}")
    assert row["simulated_s"] == exactly(US + milliseconds * MS)


@pytest.mark.parametrize("nics, settings, milliseconds", [
    ((0, 1, 2, 3), [], 1), ((0, 4), [], 2), ((0, 4), ["fabric.ports_per_accelerator=2"], 1), ((0,), [], 0.25),
    ((0, 1, 2), ["fabric.ports_per_server=3"], 1), ((0,), ["fabric.ports_per_server=2"], 0.5),
    ((0, 1), ["routing={policy: ecmp, connections: 3}"], 1)])
def test_a_server_has_all_its_ports(nics, settings, milliseconds):
    row = row_of(messages(*nics), *AS_SERVERS, *settings)
    assert row["simulated_s"] == exactly(US + milliseconds * MS)
    assert row["model_s"] == exactly(US + min(1, milliseconds) * MS)


@pytest.mark.parametrize("seed", range(10))
def test_the_busiest_port_sets_the_time(seed):
    draw = random.Random(seed)
    nics = [0, 1, *(draw.randrange(12) for _ in range(draw.randrange(10)))]
    each, kind = draw.choice([1, 2, 3]), draw.choice(["server", "accelerator"])
    settings = [*SERVERS, "workload.placement={accelerators: [1, 6]}"] if kind == "accelerator" else AS_SERVERS
    ports = each * (4 if kind == "server" else 1)
    busiest = max(sum(nic % ports == port for nic in nics) for port in range(ports))
    row = row_of(messages(*nics), *settings, f"fabric.ports_per_accelerator={each}")
    assert row["simulated_s"] == exactly(US + busiest * MS)


@pytest.mark.parametrize("command", ["size", "run"])
def test_a_file_that_fits_either_way_must_say_what_a_rank_is(command):
    said = refusal(messages(0, 1), *SERVERS, command=command)
    assert "workload.rank:" in said and "write rank: server" in said
    invoke(command, messages(0, 1), *SERVERS, "workload.rank=accelerator")
    invoke(command, messages(0, 1), *SERVERS, "fabric.servers=1")
    invoke(command, messages(0, 0), *SERVERS)


def test_servers_are_placed_whole():
    neighbour = "neighbours=[{size: 1MB}]"
    said = answer("run", messages(0, 1), *AS_SERVERS, "fabric.servers=3", neighbour, options=["--links", "links.csv"])
    assert said["results"][0]["simulated_s"] == exactly(HOP)
    assert not any("shares" in finding for finding in said["findings"])
    row_of(messages(3, 2), *AS_SERVERS, "fabric.servers=3", 'workload.placement={hosts: "node2,node0"}',
           options=["--links", "links.csv"])
    assert {"node2.3:1", "node2.2:1"} < {row["link"] for row in parse_csv(Path("links.csv").read_text())}
    assert "2 ranks do not fit on 1 server" in refusal(messages(0, 1), *AS_SERVERS, "fabric.servers=1")
    assert "list them under hosts" in refusal(messages(0, 1), *AS_SERVERS, "workload.placement={accelerators: [0, 4]}")


def test_a_dead_port_hands_its_messages_to_another():
    row = row_of(messages(0, 1), "fabric.ports_per_accelerator=2", 'faults=[{cable: "node0.1:1"}]')
    assert row["simulated_s"] == exactly(US + 2 * MS)


def test_an_export_keeps_the_numbers_of_the_nics():
    invoke("export", messages(4, 2), options=["--as", "goal", "-o", "copy.goal"])
    row = row_of(messages(0, 1), "workload.goal=copy.goal", "fabric.ports_per_accelerator=2")
    assert row["simulated_s"] == exactly(US + 2 * MS)
