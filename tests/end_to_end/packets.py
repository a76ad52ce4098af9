"""Fabrics and messages for the packet engine. Cables take 500 ns, switches 300 ns, and a full packet 83.2 ns."""
import random
from pathlib import Path

from support import MIB, fat_tree, parse_csv, results

MTU, PACKET, SLOT, CABLE, SWITCH = 4096, 4160, 83.2e-9, 500e-9, 300e-9
AS_HTSIM = {"flow_control": "pfc", "buffer": 64 * MTU, "resume": 48 * MTU, "switching": "store-and-forward",
            "queues": "output-fifo"}
HOSTS = 64


def on_packets(experiment, policy="ecmp", **packets):
    tiers = ["endpoint", "leaf_spine", "local", "global"]
    fabric = {"nic_latency": "0ns", "cable_latency": dict.fromkeys(tiers, "500ns"), **experiment["fabric"],
              "packets": {"header": PACKET - MTU, "buffer": 64 * PACKET, **packets}}
    return {"routing": {"policy": policy}, **experiment, "fabric": fabric, "simulation": {"engine": "packet"}}


def leaves_and_spines(spines=8, policy="ecmp", **packets):
    """Eight leaves of eight hosts."""
    return on_packets(fat_tree(HOSTS, 16, tiers=2, leaf={"down": 8, "up": spines}, spine={"down": 8}), policy,
                      **packets)


def line_of_switches(count, is_ring=False, **packets):
    """Each has one host."""
    Path("line.txt").write_text("".join(f"{i} {(i + 1) % count}\n" for i in range(count - 1 + is_ring)))
    return on_packets({"fabric": {"kind": "graph", "file": "line.txt", "endpoints_per_switch": 1}}, "static", **packets)


def sending(experiment, messages):
    """The experiment with these sources, destinations and sizes, which all start at once."""
    Path("messages.csv").write_text("src,dst,bytes\n" + "".join(f"{a},{b},{size}\n" for a, b, size in messages))
    return {**experiment, "workload": {"traffic": {"file": "messages.csv"}}}


def replay(experiment, *settings):
    """The row, and its flows."""
    (row,) = results(experiment, *settings, options=["--flows", "flows.csv"])
    return row, parse_csv(Path("flows.csv").read_text())


def derangement(size, seed):
    draw, order = random.Random(seed), list(range(HOSTS))
    while any(source == destination for source, destination in enumerate(order)):
        order = list(range(HOSTS))
        draw.shuffle(order)
    return [(source, destination, size) for source, destination in enumerate(order)]


def all_to_all(size):
    return [(source, (source + step) % HOSTS, size) for source in range(HOSTS) for step in range(1, HOSTS)]


INCAST = [(source, 0, 2 * MIB) for source in range(8, 40)]
# Fourteen hosts send to host 0. Hosts 15 and 23 are beside them, and send to its neighbours.
BYSTANDERS = [(15, 1, 4 * MIB), (23, 2, 4 * MIB), *((source, 0, 4 * MIB) for source in range(8, 23) if source != 15)]
