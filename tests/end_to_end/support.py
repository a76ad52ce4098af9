"""Runs the program as a user does, and reads what it writes.

An experiment is a dict or the path of a file. A setting is a `key.path=VALUE` for --set.
"""
import csv
import functools
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
CONFIGS = ROOT / "configs"
STUDIES = CONFIGS / "studies"
SUPERPOD = CONFIGS / "superpod-1024.yaml"
PROGRAM = os.path.abspath(os.environ.get("FABRICHECK", ROOT / "build" / "fabricheck"))
os.environ.setdefault("FABRICHECK_PYTHON", sys.executable)

US, MS = 1e-6, 1e-3
MIB, GIB, GB = 2**20, 2**30, 10**9
LINK = 50e9  # the default 400 Gb/s, in bytes per second
TEXTBOOK = ["ring", "rabenseifner", "recursive-doubling"]
FLOW, LOCKSTEP = "simulation.engine=flow", "simulation.pacing=lockstep"
NO_SIMGRID = "this build has no SimGrid"


def exactly(expected):
    """Equal to a relative 1e-9. The absolute tolerance of plain `approx` would be too loose for microseconds."""
    return pytest.approx(expected, rel=1e-9, abs=0)


def fat_tree(servers, ports=64, **keys):
    return {"fabric": {"kind": "fat-tree", "servers": servers, "switch": {"ports": ports}, **keys}}


def one_switch(servers):
    """Alpha is 1 us: 700 ns in the NIC and 300 ns in the switch."""
    return fat_tree(servers, tiers=1, nic_latency="700ns")


def rails(servers, accelerators_per_server, ports=64, **keys):
    return fat_tree(servers, ports, kind="rail-optimised", accelerators_per_server=accelerators_per_server,
                    **{"spines": "shared", **keys})


def dragonfly(groups, switches, endpoints, global_ports, links_per_arc=1, **keys):
    return {"fabric": {"kind": "dragonfly", "groups": groups, "group": {"shape": "all-to-all", "switches": switches},
                       "endpoints_per_switch": endpoints, "global_ports_per_switch": global_ports,
                       "links_per_arc": links_per_arc, **keys}}


def torus(*sides, **keys):
    return {"fabric": {"kind": "torus", "dimensions": list(sides), **keys}}


def hyperx(sides, endpoints, **keys):
    return {"fabric": {"kind": "hyperx", "dimensions": sides, "endpoints_per_switch": endpoints, **keys}}


def slim_fly(q, **keys):
    return {"fabric": {"kind": "slim-fly", "q": q, **keys}}


def traffic(fabric, policy="static", **keys):
    return {**fabric, "routing": {"policy": policy}, "workload": {"traffic": keys}}


def setting(key, value):
    """A setting whose value is a list or a dict."""
    return f"{key}={json.dumps(value)}"


def run_program(*arguments, stdin=""):
    return subprocess.run([PROGRAM, *map(str, arguments)], input=stdin, capture_output=True, text=True, timeout=550)


@functools.cache
def has_simgrid():
    experiment = {**one_switch(2), "simulation": {"engine": "simgrid"}}
    return NO_SIMGRID not in run_program("sweep", "-", "--dry-run", stdin=json.dumps(experiment)).stderr


def fabricheck(*arguments, status=0, stdin=""):
    """Runs the program, checks its exit status, and returns the finished process.

    A build without SimGrid skips the test if it asks for SimGrid.
    """
    done = run_program(*arguments, stdin=stdin)
    if f"simulation.engine: {NO_SIMGRID}" in done.stderr and not has_simgrid():
        pytest.skip(NO_SIMGRID)
    assert done.returncode == status, done.stderr
    return done


def arguments_for(experiment, settings=()):
    """The file's name and the --set options. A dict is first written to experiment.yaml."""
    if isinstance(experiment, dict):
        Path("experiment.yaml").write_text(yaml.safe_dump(experiment, sort_keys=False))
        experiment = "experiment.yaml"
    return [str(experiment), *(word for setting in settings for word in ("--set", setting))]


def invoke(command, experiment, *settings, options=(), status=0):
    return fabricheck(command, *arguments_for(experiment, settings), *options, status=status)


def answer(command, experiment, *settings, options=(), status=0):
    """The command's JSON object."""
    done = invoke(command, experiment, *settings, options=["--format", "json", *options], status=status)
    return json.loads(done.stdout)


def results(experiment, *settings, options=()):
    """The rows of `run`. Their gap terms must add up."""
    rows = answer("run", experiment, *settings, options=options)["results"]
    for row in (row for row in rows if not row.get("saturated")):
        rounding = 1e-10 * max(row["simulated_s"], row["model_s"])
        assert abs(sum(gaps(row).values()) - (row["simulated_s"] - row["model_s"])) <= rounding
    return rows


def result(experiment, algorithm, size, *settings, options=()):
    """The row of `run` for one algorithm and size."""
    (row,) = results(experiment, f"job.algorithms={algorithm}", f"job.sizes={size}", *settings, options=options)
    return row


def logged_result(experiment, algorithm, size, *settings):
    """That row, and the rows of --flows and of --links."""
    row = result(experiment, algorithm, size, *settings, options=["--flows", "flows.csv", "--links", "links.csv"])
    return row, parse_csv(Path("flows.csv").read_text()), parse_csv(Path("links.csv").read_text())


def gaps(row):
    """The gap terms that are not zero, by their short names."""
    return {key[4:-2]: value for key, value in row.items() if key.startswith("gap_") and value != 0}


def parse_csv(text):
    """Rows as dicts, with numbers as numbers and empty cells as None."""
    def value(cell):
        for kind in (int, float):
            try:
                return kind(cell)
            except ValueError:
                pass
        return cell or None

    header, *lines = csv.reader(io.StringIO(text))
    assert len(set(header)) == len(header)
    assert all(len(line) == len(header) for line in lines)
    return [dict(zip(header, map(value, line))) for line in lines]


def assert_holds(record, **expected):
    """The record has these fields with these values, whatever else it has."""
    assert {key: record[key] for key in expected} == expected
