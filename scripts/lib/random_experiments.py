"""Small experiments drawn from a seed, over every family, policy, condition and kind of workload."""

from pathlib import Path
from random import Random
from typing import Any

Keys = dict[str, Any]

ALGORITHMS = {
    "all-reduce": ["ring", "rabenseifner", "recursive-doubling", "hierarchical-ring", "multi-ring",
                   "double-binary-tree", "in-network", "nccl"],
    "all-gather": ["ring", "recursive-doubling", "multi-ring", "nccl"],
    "reduce-scatter": ["ring", "recursive-halving", "multi-ring", "nccl"],
    "all-to-all": ["pairwise", "direct"], "broadcast": ["binomial", "chain"], "reduce": ["binomial", "chain"]}


def tree(draw: Random, per_server: int) -> tuple[Keys, int]:
    servers = draw.choice([4, 6, 8, 12, 16])
    keys: Keys = {"kind": "fat-tree", "servers": servers, "switch": {"ports": draw.choice([8, 12, 16])},
                  "oversubscription": draw.choice([1, 1, 3]), "wiring": draw.choice(["even", "even", "minimal"]),
                  "cable_latency": {"leaf_spine": draw.choice(["0ns", "250ns"])},
                  "spine": {"latency": draw.choice(["300ns", "700ns"])}}
    if per_server > 1 and draw.random() < 0.6:
        keys.update(kind="rail-optimised", spines=draw.choice(["shared", "shared", "isolated"]))
    elif draw.random() < 0.3:
        keys[draw.choice(["planes", "ports_per_accelerator"])] = 2
    return keys, servers * per_server


def dragonfly(draw: Random, per_server: int) -> tuple[Keys, int]:
    groups = draw.choice([3, 4, 5])
    group, with_endpoints = draw.choice([({"shape": "all-to-all", "switches": 2}, 2),
                                         ({"shape": "grid", "rows": 2, "columns": 2}, 4),
                                         ({"shape": "leaf-spine", "leaves": 2, "spines": 2}, 2)])
    return {"kind": "dragonfly", "groups": groups, "group": group, "endpoints_per_switch": 4,
            "global_ports_per_switch": 4, "links_per_arc": draw.choice([1, 2]),
            "cable_latency": {"global": draw.choice(["0ns", "1us"])}}, groups * with_endpoints * 4


def imported(draw: Random, per_server: int, file: Path) -> tuple[Keys, int]:
    leaves, lines = draw.choice([2, 3, 4]), ["from,from_port,to,to_port,tier,speed_gbps"]
    for port in range(4 * leaves):
        lines.append(f"host{port // per_server}.{port % per_server},1,leaf{port // 4},{port % 4 + 1},endpoint,400")
    for leaf in range(leaves):
        for spine in range(2):
            lines.append(f"leaf{leaf},{5 + spine},spine{spine},{leaf + 1},leaf-spine,{draw.choice([200, 400])}")
    file.write_text("\n".join(lines) + "\n")
    return {"kind": "imported", "file": str(file)}, 4 * leaves


def goal(draw: Random, ranks: int, file: Path) -> Keys:
    blocks: list[list[str]] = [[] for _ in range(ranks)]
    for tag in range(draw.randrange(1, 30)):
        sender, receiver = draw.sample(range(ranks), 2)
        size = draw.choice([0, 1000, 10**6])
        blocks[sender].append(f"calc {draw.randrange(10**4)} cpu {draw.randrange(2)}")
        blocks[sender].append(f"send {size}b to {receiver} tag {tag} nic {draw.randrange(2)}")
        blocks[receiver].append(f"recv {size}b from {sender} tag {tag}")
    text = f"num_ranks {ranks}\n"
    for rank, block in enumerate(blocks):
        waits = [f"l{i} requires l{draw.randrange(i)}" for i in range(1, len(block)) if draw.random() < 0.7]
        text += "\n".join([f"rank {rank} {{", *(f"l{i}: {line}" for i, line in enumerate(block)), *waits, "}\n"])
    file.write_text(text)
    return {"goal": str(file), "rank": "accelerator"}


def training(draw: Random, ranks: int) -> Keys:
    parallel = {axis: 2 for axis in draw.sample(["tensor", "context", "pipeline"], draw.randrange(3))}
    model = {"layers": 4, "hidden": 512}
    if ranks == 8 and draw.random() < 0.4:
        model["experts"], parallel["expert"] = 4, 2
    return {"ranks": ranks, "training": {"model": model, "sequence": 256, "batch": {"global": 16}, "flops": "10T",
                                         "parallel": parallel, "zero": draw.randrange(4)}}


def job(draw: Random, ranks: int, has_scale_up: bool) -> Keys:
    collective = draw.choice([*ALGORITHMS, "all-reduce", "all-reduce"])
    names = [name for name in ALGORITHMS[collective] if name != "nccl" or has_scale_up]
    keys: Keys = {"collective": collective, "algorithms": draw.sample(names, draw.choice([1, 1, 2])), "ranks": ranks,
                  "sizes": draw.sample([0, 1000, 2**20, 10**8], draw.choice([1, 1, 3]))}
    if draw.random() < 0.15:
        keys["groups"] = {"size": ranks // 2, "stride": draw.choice([1, 2])}
    if draw.random() < 0.15:
        keys["reduce_rate"] = "100GB/s"
    return keys


def random_experiment(seed: int, folder: Path) -> Keys:
    """The files that it names are written into the folder. Some experiments are invalid."""
    draw = Random(seed)
    per_server, family = draw.choice([1, 1, 2, 4]), draw.choice(["tree", "tree", "dragonfly", "imported"])
    if family == "imported":
        fabric, room = imported(draw, per_server, folder / f"{seed}.csv")
    else:
        fabric, room = (tree if family == "tree" else dragonfly)(draw, per_server)
        fabric["accelerators_per_server"] = per_server
    has_scale_up = fabric.get("spines") == "isolated" or draw.random() < 0.6
    fabric["scale_up"] = {"bandwidth": draw.choice(["100GB/s", "450GB/s"])} if has_scale_up else "none"

    policy = draw.choice(["static", "ecmp", "spray", "adaptive", *["valiant", "ugal"] * (family == "dragonfly")])
    simulation: Keys = {"seed": seed, "engine": "both" if policy != "spray" and draw.random() < 0.1 else "flow",
                        "fast_forward": draw.random() < 0.8}
    experiment: Keys = {"fabric": fabric, "routing": {"policy": policy}, "simulation": simulation, "faults": []}
    if policy == "ecmp":
        experiment["routing"]["connections"] = draw.choice([1, 3])

    kind, few = draw.choice(["job"] * 4 + ["goal", "training"]), min(8, room // 4 * 4)
    if kind == "job":
        work = experiment["job"] = job(draw, draw.choice([room, room // 2 // per_server * per_server or room]),
                                       has_scale_up)
    else:
        work = experiment["workload"] = (goal(draw, few, folder / f"{seed}.goal") if kind == "goal" else
                                         training(draw, few))
    work["placement"] = draw.choice(["packed", "packed", "spread", "random"])
    if "nccl" in work.get("algorithms", []) or (kind == "training" and has_scale_up and draw.random() < 0.3):
        experiment["nccl"] = {"gpu": "h100"}
    if kind != "goal" and "nccl" not in experiment and draw.random() < 0.2:
        simulation["pacing"] = "lockstep"
    for fault in ({"cables": 1}, {"cables": 2, "capacity": "50%"}, {"rank": 1, "delay": "30us"}):
        if draw.random() < 0.12:
            experiment["faults"].append(fault)
    if work.get("ranks", few) + 4 <= room and draw.random() < 0.4:
        experiment["neighbours"] = [{"ranks": 4, "size": "50MB", "placement": draw.choice(["packed", "random"])}]
    return experiment
