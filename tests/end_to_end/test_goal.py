"""GOAL files: their times, their refusals, and the export of a schedule as one."""
import json
import random
from pathlib import Path

import pytest

from programs import HOP, MB, goal, ideal_time, in_turn, refusal, row_of, slow_switch
from support import (FLOW, MS, US, answer, assert_holds, dragonfly, exactly, fat_tree, gaps, invoke, parse_csv, rails,
                     result, setting)

ENGINES = pytest.mark.parametrize("engine", ["flow", "simgrid"])


def send(to, size=MB):
    return f"send {size}b to {to}"


def receive(source, size=MB):
    return f"recv {size}b from {source}"


def binomial(nics):
    def block(r):
        children = [r + 2**level for level in (2, 1, 0) if r % 2**(level + 1) == 0]
        return [*([f"r: {receive(r & r - 1)}"] if r else []),
                *(f"s{to}: {send(to)} nic {to if nics else 0}" for to in children),
                *(f"s{to} requires r" for to in children if r)]
    return map(block, range(8))


WORK = "calc 500000"
CASES = {
    "ping-pong": ([in_turn(send(1), receive(1)), in_turn(receive(0), send(0))], 2 * HOP),
    "in a row": ([in_turn(WORK, send(1)), *(in_turn(receive(r - 1), WORK, send(r + 1)) for r in (1, 2)),
                  in_turn(receive(2), WORK)], 3 * HOP + 2 * MS),
    "seven to one": ([[receive(r) for r in range(1, 8)], *[[send(0)]] * 7], US + 7 * MS),
    "one to seven": ([[send(r) for r in range(1, 8)], *[[receive(0)]] * 7], US + 7 * MS),
    "binomial": (list(binomial(False)), 3 * HOP),
    "binomial without queues": (list(binomial(True)), 3 * US + 6 * MS),
    "one CPU takes the earliest listed": ([["a: calc 5", "b: calc 7", f"c: {send(1)}", "c requires b"], [receive(0)]],
                                          12e-9 + HOP),
    "two CPUs": ([["calc 5000", "calc 7000 cpu 9"]], 7 * US),
    "irequires": ([["a: calc 9000000", f"b: {send(1)}", "b irequires a"], [receive(0)]], 9 * MS),
    "tags of 64 bits": ([[f"{send(1)} tag {2**40 + 1}", f"{send(1, 5)} tag 1"],
                         in_turn(f"{receive(0, 5)} tag 1", WORK, f"{receive(0)} tag {2**40 + 1}")],
                        HOP + 5e-9 + MS / 2),
    "to itself": ([in_turn(send(0), receive(0), WORK)], MS / 2),
}


@ENGINES
@pytest.mark.parametrize("case", CASES)
def test_a_derived_time(case, engine):
    blocks, seconds = CASES[case]
    row = row_of(goal(*blocks), f"simulation.engine={engine}")
    assert_holds(row, algorithm="goal", collective=None, ranks=len(blocks), simulated_s=exactly(seconds))
    assert row["verdict"] != "mismatch"


def test_the_prediction_is_the_longest_chain_beside_the_busiest_port():
    row = row_of(goal(*CASES["seven to one"][0]))
    assert_holds(row, model_s=exactly(HOP), port_bound_s=exactly(7 * MS), transfers=7)
    assert gaps(row) == {"contention": exactly(6 * MS)}


def random_program(draw, ranks):
    """Operations wait only for earlier ones, so it cannot deadlock. Each message has a size of its own."""
    program = [[] for _ in range(ranks)]

    def add(rank, *operation):
        earlier = draw.sample(range(len(program[rank])), min(len(program[rank]), draw.randrange(3)))
        program[rank].append((*operation, draw.randrange(2), [(i, draw.random() < 0.2) for i in earlier]))

    for size in draw.sample(range(3000), 30):
        source, target = draw.sample(range(ranks), 2)
        add(draw.randrange(ranks), "calc", draw.choice([0, 500, draw.randrange(3000)]), None)
        add(source, "send", size, target)
        add(target, "recv", size, source)
    forms = {"calc": "calc {0} cpu {2}", "send": "send {0}b to {1} tag {0} nic {2}",
             "recv": "recv {0}b from {1} tag {0}"}
    return program, [[*(f"l{i}: " + forms[kind].format(*rest) for i, (kind, *rest) in enumerate(operations)),
                      *(f"l{i} {'i' * on_start}requires l{j}" for i, operation in enumerate(operations)
                        for j, on_start in operation[4])] for operations in program]


@pytest.mark.parametrize("seed", range(25))
def test_the_longest_chain_of_a_random_program(seed):
    program, blocks = random_program(random.Random(seed), 2 + seed % 5)
    row = row_of(goal(*blocks), FLOW)
    assert row["model_s"] == exactly(ideal_time(program) * 1e-9)
    assert row["simulated_s"] >= row["port_bound_s"] and row["verdict"] != "mismatch"


@pytest.mark.parametrize("seed", range(16))
def test_a_random_program_passes_the_audit_on_both_engines(seed):
    draw = random.Random(seed)
    fabric, routing = draw.choice([
        (fat_tree(16, 4), {"policy": "adaptive", "per": "flow"}),
        (dragonfly(5, 2, 2, 2), {"policy": "valiant", "per": "flow"}),
        (dragonfly(5, 2, 2, 2), {"policy": "ecmp", "connections": 3}),
        (rails(4, 4, 8, scale_up={"bandwidth": "100GB/s"}), {"cross_rail": "scale-up"})])
    workload = {**goal(*random_program(draw, 7)[1])["workload"], "placement": "random"}
    row = row_of({**fabric, "workload": workload, "routing": routing, "bound": True,
                  "faults": [{"rank": 2, "delay": "9us"}],
                  "neighbours": [{"ranks": 4, "size": "64KiB"}], "simulation": {"engine": "both", "seed": seed}})
    assert row["verdict"] == "explained" and row["transfers"] == 30


def test_a_late_rank_a_slow_cable_and_the_files():
    experiment = goal(*CASES["in a row"][0])
    row = row_of(experiment, setting("faults", [{"rank": 0, "delay": "3ms"}, {"cable": "leaf0:4", "capacity": 0.5}]),
                 options=["--flows", "flows.csv", "--trace", "trace.json", "--report", "page.html"])
    assert gaps(row) == {"late": exactly(3 * MS), "bandwidth": exactly(MS)}
    flows = parse_csv(Path("flows.csv").read_text())
    assert [(flow["src"], flow["start_s"]) for flow in flows] == [(r, exactly(3.5 * MS + r * (HOP + MS / 2)))
                                                                  for r in range(3)]
    slices = [event for event in json.loads(Path("trace.json").read_text())["traceEvents"] if event["ph"] == "X"]
    assert sorted(event["dur"] for event in slices) == [500] * 4 + [1001, 1001, 2001]
    assert "goal on 4 ranks" in Path("page.html").read_text()


@pytest.mark.parametrize("text", [
    "// ping\nnum_ranks 2\n/* a\nb */rank 1{recv 8b from 0 cpu 0 tag 3}rank 0\n{\n\tb requires a\n"
    "b:send 8 b to 1 tag 3 // done\na : calc 0}",
    "\ufeffnum_ranks 2\r\nrank 0 {\r\nsend 8b to 1\r\n}\r\nrank 1 {\r\nrecv 8b from 0\r\n}"])
def test_a_file_as_people_type_it(text):
    experiment = goal([], [])
    Path("program.goal").write_text(text)
    assert row_of(experiment)["simulated_s"] == exactly(US + 8e-9)


@pytest.mark.parametrize("blocks, words", [
    ([[send(1)], []], ["rank 0's send", "program.goal:3", "has no partner"]),
    ([in_turn(receive(1), send(1)), in_turn(receive(2), send(0)), []], ["rank 1's receive", "has no partner"]),
    ([[send(1)], [receive(0, 8)]], ["the sizes differ", "program.goal:3", "program.goal:6"]),
    ([in_turn(receive(1), send(1)), in_turn(receive(0), send(0))], ["deadlock", "goal:3", "goal:8", "cycle"]),
    ([[*in_turn(WORK, WORK), "l0 irequires l1"]], ["program.goal:", "cycle"]),
    ([[receive(-1)], [send(0)]], ["program.goal:3", "wildcard"]),
    ([[f"{receive(1)} tag -1"], [send(0)]], ["program.goal:3", "wildcard"]),
    ([[send(2)], []], ["program.goal:3", "too large for a rank"]),
    ([["a: calc 1", "a: calc 2"]], ["program.goal:4", "'a' twice"]),
    ([["a: calc 1", "a requires b"]], ["program.goal:4", "no operation with the label 'b'"]),
    ([["send 8 to 1"], []], ["program.goal:3", "such as 8b"]),
    ([["calc 1.5"]], ["program.goal:3", "whole number"])])
def test_a_wrong_program_is_refused(blocks, words):
    for command in ("size", "run"):
        message = refusal(goal(*blocks), command=command)
        assert all(word in message for word in words), message


def test_a_file_cut_anywhere_is_refused():
    experiment = goal(in_turn(WORK, send(1)), [receive(0)], [WORK])
    text = Path("program.goal").read_text().rstrip()
    for length in range(len(text)):
        Path("program.goal").write_text(text[:length])
        assert "program.goal:" in refusal(experiment, command="size")


def test_limits_and_combinations():
    experiment = goal([WORK], [WORK], [WORK])
    assert "lockstep needs steps" in refusal(experiment, "simulation.pacing=lockstep")
    assert "in place of the job" in refusal(experiment, "job.sizes=8")
    assert "3 ranks do not fit" in refusal(experiment, "fabric.servers=2")
    with open("program.goal", "r+") as file:
        file.truncate(2**30 + 1)
    assert "past the limit of 1 GiB" in refusal(experiment)


def test_a_sweep_a_search_and_a_claim():
    experiment = {**goal(*CASES["ping-pong"][0]), "sweep": {"fabric.link_speed": ["8G", "16G", "32G"]},
                  "claims": {"two": {"predicts": "simulated_s", "formula": "2*(alpha + 1e6/beta)", "within": 1e-9}},
                  "search": {"minimise": "link_speed", "subject_to": "simulated_s < 1.5ms"}}
    invoke("sweep", experiment, options=["--out", "swept"])
    rows = parse_csv(Path("swept/results.csv").read_text())
    assert [row["simulated_s"] for row in rows] == exactly([2 * US + 2 * MS / speed for speed in (1, 2, 4)])
    assert answer("search", experiment)["best"]["fabric.link_speed"] == "16G"


@pytest.mark.parametrize("collective, algorithm, settings", [
    ("all-reduce", "ring", []), ("all-reduce", "rabenseifner", []), ("all-to-all", "direct", []),
    ("all-reduce", "ring", ["job.reduce_rate=2GB/s"]), ("broadcast", "binomial", ["job.sizes=0"]),
    ("all-gather", "ring", ["job.groups={size: 4, stride: 2}"])])
def test_an_exported_schedule_takes_the_same_time(collective, algorithm, settings):
    job = [f"job.collective={collective}", f"job.algorithms={algorithm}", "job.sizes=8MB", *settings]
    invoke("export", slow_switch(8), *job, options=["--as", "goal", "-o", "out.goal"])
    own = row_of(slow_switch(8), *job)
    read_back = row_of(slow_switch(8), "workload.goal=out.goal")
    assert read_back["transfers"] == own["transfers"]
    assert read_back["simulated_s"] == exactly(own["simulated_s"])


def test_the_textbook_times_and_what_cannot_be_exported():
    assert result(slow_switch(8), "ring", "8MB")["simulated_s"] == exactly(14 * HOP)
    options = ["--as", "goal", "-o", "out.goal"]
    assert "one algorithm at one size" in invoke("export", slow_switch(8), options=options, status=2).stderr
    assert "in-network" in invoke("export", slow_switch(8), "job={algorithms: in-network, sizes: 8}", options=options,
                                  status=2).stderr
    assert not Path("out.goal").exists()
