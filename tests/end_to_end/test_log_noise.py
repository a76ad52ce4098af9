"""Logs with prefixes, other output and rows that fail their checks."""
import json
import random
import re
from itertools import zip_longest
from pathlib import Path

import pytest

from logs import POINTS, assert_reads, imb_log, nccl_log, osu_log, refusal, ring_points
from support import MIB, fabricheck

# The number of the line fills each {}.
PREFIXES = {
    "srun": " 0: ", "hydra": "[0] ", "mpirun": "[1,0]<stdout>:", "pdsh": "gpu-a07.example: ", "quote": "> ",
    "mpirun time": "Tue Mar {:2} 09:15:00 2026[1,0]<stdout>:", "cat -n": "{:6}\t", "docker build": "#12 {}.125 ",
    "kubectl": "[pod/launcher-x7k/mpi] 2026-03-03T09:15:00.{}Z ", "ts": "Mar 03 09:15:{:02} ", "dmesg": "[{:5}.25] ",
    "compose": "bench-1  | ", "ray": "\x1b[36m(Worker pid=77)\x1b[0m ",
}
INFO = "box0:123:456 [0] NCCL INFO Channel 00/02 :    0   1   2   3\n"
WITHOUT_1_MIB = [point for point in POINTS if point[0] != MIB]


def prefixed(text, prefix):
    return "".join(prefix.format(number) + line for number, line in enumerate(text.splitlines(keepends=True)))


def with_row(text, change):
    """Changes the row of 1 MiB."""
    return re.sub(rf"(?m)^ *{MIB} .*$", lambda row: change(row[0]), text)


@pytest.mark.parametrize("prefix", PREFIXES.values(), ids=PREFIXES)
def test_any_prefix_that_the_lines_share(prefix):
    for text in (nccl_log(POINTS, 8, per_server=4), osu_log(POINTS), imb_log(POINTS, 8)):
        assert assert_reads("Starting the job\n" + prefixed(text, prefix), "--ranks", 8) == ""


def test_benchmarks_that_wrote_at_once_are_told_apart_by_their_prefixes():
    slow = [(size, 2 * seconds) for size, seconds in POINTS]
    first, second = (prefixed(nccl_log(points, 8, per_server=8), host).splitlines(keepends=True)
                     for points, host in ((slow, "a: "), (POINTS, "b: ")))
    text = "".join(a + b for a, b in zip_longest([""] * 3 + second, first, fillvalue=""))
    assert "2 runs" in refusal(text)
    assert assert_reads(text, "--run", 2) == ""


def test_benchmarks_that_wrote_at_once_without_prefixes_are_refused():
    twice = "".join(2 * line for line in osu_log(POINTS).splitlines(keepends=True))
    assert "two benchmarks are mixed" in refusal(twice, "--ranks", 8)
    assert assert_reads(re.sub(r"# Size.*\n", r"\g<0>\g<0>", osu_log(POINTS)), "--ranks", 8) == ""


@pytest.mark.parametrize("seed", range(12))
def test_other_output_between_any_two_cells_loses_nothing(seed):
    draw = random.Random(seed)
    layout = draw.choice(["before 2022", "root", "timestamp", "iterations"])
    other = draw.choice([INFO, INFO * 3, " " + INFO, "\n", "[1,0]<stdout>:", "[W303 09:15:00.12] slow\n"])

    def interrupt(row):
        at = draw.choice([cell.end() for cell in re.finditer(r"\S+", row[0])][2:])
        return row[0][:at] + other + row[0][at:]

    text = re.sub(r"(?m)^ +\d.*$", interrupt, nccl_log(POINTS, 8, layout, per_server=4))
    assert assert_reads(prefixed(text, draw.choice(["", *PREFIXES.values()]))) == ""


def test_a_host_name_that_begins_with_digits_or_output_before_a_row():
    assert assert_reads(nccl_log(POINTS, 8).replace("-1 ", "-13f2a9c:7:7 [0] NCCL INFO Ready\n ")) == ""
    assert assert_reads(with_row(nccl_log(POINTS, 8), lambda row: "Loading..." + row)) == ""
    assert assert_reads(with_row(osu_log(POINTS), lambda row: row + INFO), "--ranks", 8) == ""


@pytest.mark.parametrize("at", range(7, 104, 2))
def test_output_inside_a_cell_never_gives_a_wrong_time(at):
    text = with_row(nccl_log(POINTS, 8), lambda row: row[:at] + INFO + row[at:])
    try:
        assert_reads(text)
    except AssertionError:
        assert "left out" in assert_reads(text, points=WITHOUT_1_MIB)


@pytest.mark.parametrize("cell, value, warning", [
    (0, "104857", "not its algbw"), (5, "13.38", "not its algbw"), (6, "9.99", "not its algbw"),
    (7, "9.99", "busbw disagrees"), (5, "133,75", "broken"), (0, "size", "other output")])
def test_a_row_that_fails_its_own_columns_is_left_out(cell, value, warning):
    text = with_row(nccl_log(POINTS, 8), lambda row: " ".join(row.split()[:cell] + [value] + row.split()[cell + 1:]))
    assert re.fullmatch(f"bench.log:23: .*{warning}.* left out", assert_reads(text, points=WITHOUT_1_MIB))


def test_a_table_whose_times_are_not_microseconds_is_refused():
    text = re.sub(r"(-1 +)(\S+)", lambda row: f"{row[1]}{float(row[2]) / 1000:.5f}", nccl_log(POINTS, 8))
    assert "size / time is not its algbw" in refusal(text)


@pytest.mark.parametrize("row, warning", [
    (f"{MIB} 100 5.00 6.00 7.00", "not between"), (f"{MIB} 100 5.00 6.00", "broken"),
    (f"{MIB} 100 5.00 2000.00 1,025.00", "broken"), (f"{MIB} out-of-mem.; needed X= 2.001 GB", "skipped this size"),
    (f"warning{MIB} 100 5.00 7.00 6.00", "other output")])
def test_rows_of_imb_that_are_left_out(row, warning):
    assert warning in assert_reads(with_row(imb_log(POINTS, 8), lambda _: row), points=WITHOUT_1_MIB)


def test_rows_that_failed_validation():
    assert "likewise 29 later rows" in assert_reads(nccl_log(POINTS, 8, wrong="12"))
    assert "bench.log:23: this row failed validation" in assert_reads(
        with_row(nccl_log(POINTS, 8), lambda row: row[:-1] + "7"))
    checked = re.sub(r"(?m)\.\d\d$", r"\g<0> 0.00", imb_log(POINTS, 8)).replace("t_avg[usec]", "t_avg[usec] defects")
    assert assert_reads(checked) == ""
    assert "failed validation" in assert_reads(with_row(checked, lambda row: row[:-4] + "1.00"))


def test_a_title_does_not_reach_past_its_benchmark():
    text = nccl_log(ring_points(8, phases=1), 8, phases=1, redop="none", title="alltoall_perf") + nccl_log(POINTS, 8)
    assert assert_reads(text, "--run", 2) == ""


@pytest.mark.parametrize("stray", ["8 2 ports active", "999999999 8 done"])
def test_other_output_that_starts_with_two_numbers_is_no_row(stray):
    assert_reads(with_row(osu_log(POINTS), lambda row: f"{row}\n{stray}"), "--ranks", 8)


def test_a_time_may_be_a_whole_number():
    # As a spreadsheet saves it.
    Path("osu.log").write_text("# OSU MPI Allreduce Latency Test v5.6\n# Size  Avg Latency(us)\n"
                               "1024 10.5\n2048 12\n4096 15.25\n8192 20\n")
    fit = json.loads(fabricheck("calibrate", "osu.log", "--ranks", 8, "--format", "json").stdout)
    assert [point["measured_s"] for point in fit["points"]] == pytest.approx([10.5e-6, 12e-6, 15.25e-6, 20e-6])
