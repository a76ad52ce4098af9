"""What is inferred from a log, and how the user is told. The samples were written from the alpha and beta below."""
import re

import pytest

from logs import POINTS, assert_reads, calibration, nccl_log, osu_log, refusal, ring_points, saved
from support import ROOT, US, assert_holds, fabricheck, invoke, one_switch, parse_csv

SAMPLES = ROOT / "tests" / "samples" / "logs"
FIELDS = ["tool", "groups", "servers", "ranks_per_server", "size_in_log", "collective_from", "ranks_from",
          "servers_from", "time_from"]


@pytest.mark.parametrize("name, options, alpha, beta, fields, warning", [
    ("blank-cell", "--collective all-to-all", 1, 200, {"ranks": 8, "collective_from": "the command line"}, None),
    ("split-groups", "", 4, 24, {"ranks": 2, "groups": 4, "servers": 2, "ranks_per_server": 1}, None),
    ("imb-reduce-scatter", "", 1.3, 25, {"ranks": 16, "size_in_log": "per rank"}, None),
    ("cputime", "", 2, 25, {"ranks": 32, "time_from": "out-of-place size / algbw"}, "time to enqueue"),
    ("osu-datatypes", "--ranks 32 --run 2", 2, 25, {"collective": "all-gather"}, None),
    ("osu-failed", "--ranks 32", 2, 25, {"ranks_from": "the command line"}, "failed validation"),
    ("timestamps", "", 2, 40, {"ranks": 8, "servers": 2}, None),
    ("same-host", "--algorithm ring", 2, 96, {"servers": None}, None),
    ("same-host", "--algorithm multi-ring --ranks-per-server 4", 2, 24,
     {"servers": 4, "servers_from": "the command line"}, None),
    ("osu-nonblocking", "--ranks 8", 2, 10, {"time_from": "Pure Comm.(us)"}, None),
])
def test_the_samples(name, options, alpha, beta, fields, warning):
    fit = calibration(SAMPLES / f"{name}.log", *options.split())
    assert_holds(fit, alpha_s=pytest.approx(alpha * US, rel=0.02), beta_Bps=pytest.approx(beta * 1e9, rel=0.002),
                 **fields)
    assert warning in fit["warnings"][0] if warning else fit["warnings"] == []


@pytest.mark.parametrize("name, options, message", [
    ("untitled-broadcast", "--collective all-reduce", "holds broadcast .* but what is wanted is all-reduce"),
    ("same-host", "--algorithm multi-ring", "give --ranks-per-server"),
    ("many-runs", "--ranks 8", r"2 fit: \(11\) .* \(12\) "),
    ("osu-datatypes", "--ranks 32", "3 runs: .*MPI_CHAR.*MPI_INT.*MPI_FLOAT"),
])
def test_the_samples_that_are_refused(name, options, message):
    assert re.search(message, refusal((SAMPLES / f"{name}.log").read_text(), *options.split()))


# Each program of nccl-tests over 8 ranks: its redop, root and bus factor, and what its table may be taken for.
@pytest.mark.parametrize("redop, root, factor, allowed", [
    ("sum", -1, 14 / 8, {"all-reduce"}), ("sum", -1, 7 / 8, {"reduce-scatter"}),
    ("none", -1, 7 / 8, {"all-gather", "all-to-all"}),
    ("none", 0, 1, set()), ("sum", 0, 1, set()), ("none", 3, 7 / 8, set()), ("sum", -1, 1, set()), ("", -1, 1, set()),
], ids=["all-reduce", "reduce-scatter", "all-gather", "broadcast", "reduce", "gather", "sendrecv", "old sendrecv"])
@pytest.mark.parametrize("per_server", [0, 4])
def test_the_columns_rule_collectives_out(redop, root, factor, allowed, per_server):
    log = saved(nccl_log(POINTS, 8, per_server=per_server, redop=redop, root=root, factor=factor))
    for collective in ("all-reduce", "all-gather", "reduce-scatter", "all-to-all"):
        status = 0 if collective in allowed else 2
        fabricheck("calibrate", log, "--collective", collective, "--ranks", 8, status=status)
        invoke("size", one_switch(8), f"job.collective={collective}", f"job.measured={log}", status=status)


def test_a_title_that_the_bus_factor_contradicts():
    assert "no number of ranks gives" in refusal(nccl_log(POINTS, 8, title="all_gather_perf"))


def test_two_ranks_without_a_title_may_be_sendrecv():
    points = ring_points(2)
    assert "sendrecv" in refusal(nccl_log(points, 2, per_server=1))
    assert assert_reads(nccl_log(points, 2, per_server=1), "--collective", "all-reduce", points=points, ranks=2) == ""
    assert assert_reads(nccl_log(points, 2, title="all_reduce_perf"), points=points, ranks=2) == ""


@pytest.mark.parametrize("groups, ranks, count, servers", [
    ([rank % 4 for rank in range(16)], 4, 4, 4), ([rank // 4 for rank in range(16)], 4, 4, 1),
    ([rank & 2 for rank in range(16)], 8, 2, 4), ([rank | 1 for rank in range(16)], 2, 8, 1)])
def test_split_groups(groups, ranks, count, servers):
    text = nccl_log(ring_points(ranks), ranks, per_server=4, groups=groups, title="all_reduce_perf")
    assert assert_reads(text, points=ring_points(ranks), ranks=ranks, groups=count, servers=servers) == ""
    assert f"in each of {count} groups" in refusal(text, "--ranks", 16)


def test_unequal_groups_and_servers():
    assert "differ in size" in refusal(nccl_log(POINTS, 8, per_server=4, groups=[0] * 8 + [1] * 4))
    uneven = nccl_log(POINTS, 8, per_server=6)
    assert_reads(uneven, servers=2, ranks_per_server=None)
    assert "give --ranks-per-server" in refusal(uneven, "--algorithm", "multi-ring")


def test_every_format_shows_what_was_inferred():
    log = SAMPLES / "split-groups.log"
    table = fabricheck("calibrate", log).stdout
    for phrase in ("collective: all-reduce of 'float sum', from the title", "2 in each of 4 groups",
                   "2 servers of 1 rank, from the host names", "size: the whole buffer", "time: out-of-place time"):
        assert phrase in table
    row = parse_csv(fabricheck("calibrate", log, "--format", "csv").stdout)[0]
    assert list(row)[-len(FIELDS) - 1:] == ["residual", *FIELDS]
    assert [row[field] for field in FIELDS] == [calibration(log)[field] for field in FIELDS] == [
        "nccl-tests", 4, 2, 1, "whole buffer", "the title", "the device list", "the host names", "out-of-place time"]


def test_an_experiment_shows_what_was_inferred():
    def notes(text, *settings):
        return " ".join(invoke("size", one_switch(8), f"job.measured={saved(text)}", *settings).stderr.split())

    said = notes(osu_log(POINTS, "Allgather"), "job.collective=all-gather")
    assert "ranks: 8, from the experiment" in said and "multiplied by 8" in said
    assert "log is of 2 servers, but the job runs on 8" in notes(nccl_log(POINTS, 8, per_server=4))
    assert "but the job" not in notes(nccl_log(POINTS, 8, per_server=1))
