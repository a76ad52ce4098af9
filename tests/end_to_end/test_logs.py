"""Reading the logs of nccl-tests, OSU and the Intel MPI Benchmarks."""
import json
import re

import pytest

from logs import (NCCL_LAYOUTS, POINTS, PUBLISHED, assert_reads, calibration, imb_log, nccl_json, nccl_log,
                  needs_published, osu_log, rccl_json, refusal, ring_points, saved)
from support import MIB, US

ONE_PHASE = ring_points(8, phases=1)
SHARES = [(size // 8, seconds) for size, seconds in ONE_PHASE]


@pytest.mark.parametrize("layout", sorted(NCCL_LAYOUTS.keys() - {"cputime"}))
def test_each_layout_of_nccl_tests(layout):
    assert assert_reads(nccl_log(POINTS, 8, layout, per_server=4), servers=2, ranks_per_server=4, groups=1) == ""


@pytest.mark.parametrize("layout", ["before 2022", "root", "no redop"])
def test_redop_may_be_blank_or_missing(layout):
    text = nccl_log(ONE_PHASE, 8, layout, phases=1, redop="")
    assert assert_reads(text, "--collective", "all-to-all", points=ONE_PHASE, collective="all-to-all") == ""


def test_early_all_gather_has_its_busbw_in_both_columns():
    text = re.sub(r"\d+\.\d\d( +(\S+) +3e-07)", r"\2\1", nccl_log(ONE_PHASE, 8, "no redop", phases=1))
    assert assert_reads(text, "--collective", "all-gather", points=ONE_PHASE, collective="all-gather") == ""


def test_a_table_with_only_the_in_place_half():
    text = re.sub(r"(?m)^(.{117}).{52}$", r"\1", nccl_log(POINTS, 8)).replace("out-of-place", "")
    assert assert_reads(text.replace("#wrong  time  algbw  busbw  ", ""), time_from="in-place time") == ""


def test_cputime_is_only_the_time_to_enqueue():
    """Two decimals give a time within 5% from 0.10 GB/s up."""
    points = [(size, size / (round(size / seconds / 1e9, 2) * 1e9)) for size, seconds in POINTS
              if size / seconds >= 0.095e9]
    warnings = assert_reads(nccl_log(POINTS, 8, "cputime"), points=points, time_from="out-of-place size / algbw")
    assert "time to enqueue" in warnings and "too few digits" in warnings
    assert "too few digits" in refusal(nccl_log(POINTS[:5], 8, "cputime"))


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("processes, gpus", [(8, 1), (2, 4), (1, 8)])
def test_the_json_of_nccl_tests(processes, gpus, indent):
    text = json.dumps(nccl_json(POINTS, processes, gpus), indent=indent)
    assert assert_reads(text, servers=processes, ranks_per_server=gpus, collective_from="the title") == ""
    assert assert_reads(json.dumps(json.loads(text, parse_int=float)), servers=processes) == ""


def test_json_with_cpu_time_or_wrong_results():
    fit = calibration(saved(json.dumps(nccl_json(POINTS, 8, time="cpu_time"))))
    assert [point["measured_s"] for point in fit["points"]] == pytest.approx([time for _, time in POINTS], rel=0.01)
    assert "failed validation" in assert_reads(json.dumps(nccl_json(POINTS, 8, wrong=3)))


def test_json_that_is_cut_short_or_of_something_else():
    text = json.dumps(nccl_json(POINTS, 8))
    for broken in (text[:-50], text[:text.index("someone") + 7], '{"results": 3}', "{" + '"a":[' * 100_000):
        message = refusal(broken)
        assert "JSON is cut short" in message and "someone" not in message
    assert "limit of 1,048,576 ranks" in refusal(json.dumps(nccl_json(POINTS, 2, 2**20)))
    assert "row is cut short" in assert_reads(text.replace('"size": 8,', '"size": "x",'), points=POINTS[1:])
    assert assert_reads('{"level": "info"}\n' + nccl_log(POINTS, 8)) == ""


@pytest.mark.parametrize("indent", [None, 0])
@pytest.mark.parametrize("counts, servers, each", [
    ({"gpus": 8}, 1, 8),
    ({"nodes": 2, "ranks": 4, "ranksPerNode": 2, "gpusPerRank": 2}, 2, 4),
    ({"nodes": 1, "ranks": 8, "ranksPerNode": 8, "gpusPerRank": 1}, None, None)])  # so on any number of servers
def test_the_json_of_rccl_tests(counts, servers, each, indent):
    text = json.dumps(rccl_json(POINTS, 8, **counts), indent=indent)
    assert assert_reads(text, servers=servers, ranks_per_server=each, time_from="out-of-place time") == ""
    assert "JSON is cut short" in refusal(text[:-9])


def test_the_halves_collectives_and_errors_of_rccl_tests():
    assert_reads(json.dumps(rccl_json(POINTS, 8, halves=[1], gpus=8)), time_from="in-place time")
    assert "failed validation" in assert_reads(json.dumps(rccl_json(POINTS, 8, wrong="3", gpus=8)))
    both = json.dumps(rccl_json(POINTS, 8, gpus=8) + rccl_json(ONE_PHASE, 8, "AlltoAll", 1, gpus=8))
    assert_reads(both, "--run", 2, points=ONE_PHASE, collective="all-to-all")
    assert "'AlltoAllv'" in refusal(json.dumps(rccl_json(ONE_PHASE, 8, "AlltoAllv", 1, gpus=8)))
    assert "limit of 1,048,576 ranks" in refusal(json.dumps(rccl_json(POINTS, 8, gpus=2**21)))


def test_unchecked_results_other_output_and_windows_line_ends():
    text = nccl_log(POINTS, 8, wrong="N/A")
    assert assert_reads(text.replace("\n", "\r\nbox0:12:34 [0] NCCL INFO Channel 00\r\n3 more processes\r\n")) == ""


def test_a_log_copied_from_a_terminal_or_a_web_page():
    text = nccl_log(POINTS, 8)
    assert assert_reads("".join(f"\x1b[1;32m{line}\x1b[0m\x1b[K\n" for line in text.splitlines()) + "\x1b[") == ""
    assert assert_reads(text.replace(" ", "\u00a0")) == ""


@pytest.mark.parametrize("ranks", [3, 8, 24])
def test_a_bare_table_gives_a_small_job_by_its_bus_bandwidth(ranks):
    table = nccl_log(ring_points(ranks), ranks).splitlines(keepends=True)[2:-2]
    assert assert_reads("".join(table), points=ring_points(ranks), ranks=ranks) == ""


def test_a_large_job_needs_its_ranks():
    text = nccl_log(ring_points(1024), 1024)
    assert "give --ranks" in refusal(text)
    assert "not that of 16 ranks" in refusal(text, "--ranks", 16)
    assert_reads(text, "--ranks", 1024, points=ring_points(1024), ranks=1024)


def test_a_trimmed_device_list_is_not_believed():
    text = re.sub(r"#  Rank  [2-7] .*\n", "", nccl_log(POINTS, 8, per_server=4))
    assert "list is ignored" in assert_reads(text, servers=None, ranks_from="the bus bandwidth")


def test_ranks_that_contradict_the_log_are_refused():
    message = refusal(nccl_log(POINTS, 8, per_server=4), "--ranks", 16)
    assert "over 8 ranks" in message and "over 16 ranks" in message


def test_the_collective_comes_from_the_title_or_the_table():
    points = ring_points(8, phases=1)
    titled = nccl_log(points, 8, phases=1, redop="none", title="alltoall_perf")
    assert_reads(titled, points=points, collective="all-to-all")
    assert_reads(nccl_log(points, 8, phases=1), points=points, collective="reduce-scatter")
    untitled = nccl_log(points, 8, phases=1, redop="none")
    assert "all-gather or all-to-all" in refusal(untitled)
    assert_reads(untitled, "--collective", "all-gather", points=points, collective="all-gather")


@pytest.mark.parametrize("full", [False, True])
def test_osu(full):
    assert "give --ranks" in refusal(osu_log(POINTS, full=full))
    assert assert_reads(osu_log(POINTS, full=full), "--ranks", 8) == ""


@pytest.mark.parametrize("full", [False, True])
def test_only_the_transmit_size_of_osu_travels(full):
    title, header, *rows = osu_log([(4 * size, time) for size, time in SHARES], "Allgather", full).splitlines()
    text = "\n".join([title, header + "  Transmit Size", *(f"{row} {size}" for row, (size, _) in zip(rows, SHARES))])
    for whole in (text + "\n", text):
        assert assert_reads(whole, "--ranks", 8, points=ONE_PHASE, collective="all-gather") == ""
    assert "cut short" in assert_reads(text[:-1], "--ranks", 8, points=ONE_PHASE[:-1], collective="all-gather")


def test_osu_without_its_title_needs_the_collective():
    text = osu_log(POINTS).split("\n", 1)[1]
    assert "say which with --collective" in refusal(text, "--ranks", 8)
    assert assert_reads(text, "--ranks", 8, "--collective", "all-reduce") == ""


def test_imb_gives_its_average_time():
    assert assert_reads(imb_log(POINTS, 8)) == ""


@pytest.mark.parametrize("title, collective, printed", [
    ("Allgather", "all-gather", SHARES), ("All-to-All Personalized Exchange", "all-to-all", SHARES),
    ("Allgather Persistent", "all-gather", SHARES), ("Reduce_scatter", "reduce-scatter", ONE_PHASE),
    ("Reduce_scatter_block", "reduce-scatter", ONE_PHASE)])
def test_what_a_size_means_to_osu(title, collective, printed):
    assert assert_reads(osu_log(printed, title), "--ranks", 8, points=ONE_PHASE, collective=collective,
                        size_in_log="per rank" if printed is SHARES else "whole buffer") == ""


@pytest.mark.parametrize("title, banner, collective, printed", [
    ("Allgather", None, "all-gather", SHARES), ("Alltoall", None, "all-to-all", SHARES),
    ("Iallgather_pure", None, "all-gather", SHARES), ("Reduce_scatter_block", None, "reduce-scatter", SHARES),
    ("Reduce_scatter", "Intel(R) MPI Benchmarks 2019 Update 6", "reduce-scatter", SHARES),
    ("Reduce_scatter", "Intel (R) MPI Benchmarks 2018 Update 1", "reduce-scatter", ONE_PHASE),
    ("Reduce_scatter", "Intel (R) MPI Benchmarks 4.1", "reduce-scatter", ONE_PHASE),
    ("Reduce_scatter", "Intel (R) MPI Benchmark Suite V3.2.4", "reduce-scatter", ONE_PHASE)])
def test_what_a_size_means_to_imb(title, banner, collective, printed):
    assert assert_reads(imb_log(printed, 8, title, banner), points=ONE_PHASE, collective=collective) == ""


def test_only_the_reduce_scatter_of_imb_needs_the_banner():
    text = imb_log(SHARES, 8, "Reduce_scatter")
    assert "no banner" in refusal(text)
    assert_reads("# Intel(R) MPI Benchmarks 2021\n" + text, points=ONE_PHASE, collective="reduce-scatter")
    assert assert_reads(text + imb_log(POINTS, 8)) == ""


def test_nonblocking_benchmarks_give_their_pure_time():
    osu = ["# OSU MPI-CUDA Non-blocking Allreduce Latency Test v7.4", "# Overall = Coll. Init + Compute",
           "# Size  Overall(us)  Compute(us)  Coll. Init(us)  MPI_Test(us)  MPI_Wait(us)  Pure Comm.(us)  Overlap(%)",
           *(f"{size} 900.00 800.00 1.00 0.00 99.00 {time / US:.2f} 50.00" for size, time in POINTS), ""]
    imb = ["# Benchmarking Iallreduce", "# #processes = 8",
           "#bytes #repetitions t_ovrl[usec] t_pure[usec] t_CPU[usec] overlap[%]",
           *(f"{size} 10 900.00 {time / US:.2f} 800.00 50.00" for size, time in POINTS), ""]
    for lines in (osu, imb):
        assert assert_reads("\n".join(lines), "--ranks", 8) == ""


@pytest.mark.parametrize("prefix", ["", "0: "])
def test_the_multi_tables_of_imb(prefix):
    heading = "( 3 groups of 8 processes each running simultaneous )\n# Group 0:  0 1 2 3 4 5 6 7\n#   8  9"
    joint = imb_log(POINTS, 8, "Multi-Allreduce").replace("#processes = 8", heading)
    apart = joint[:joint.index("#bytes")] + "Group #bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]\n" + "".join(
        f"{group} {size} 10 0.10 9999999.00 {time * scale / US:.2f}\n"
        for size, time in POINTS for group, scale in enumerate([3, 1, 0.5]))
    for text in (joint, apart):
        assert assert_reads("".join(prefix + line for line in text.splitlines(keepends=True)), groups=3) == ""


@pytest.mark.parametrize("text", ["", "srun: error: box0: task 0: Killed\n", "8 12.5\n16 13.5\n"])
def test_no_table(text):
    assert "there is no table" in refusal(text)


def test_a_collective_that_is_not_modelled():
    assert "'Gather'" in refusal(imb_log(POINTS, 8, "Gather"))
    assert "'Neighborhood'" in refusal(osu_log(POINTS, "Neighborhood Allgather"), "--ranks", 8)
    assert "'alltoallv_perf'" in refusal(nccl_log(ONE_PHASE, 8, phases=1, redop="none", title="alltoallv_perf"))


def test_cut_short():
    lines = nccl_log(POINTS, 8).splitlines(keepends=True)
    assert "cut short" in refusal("".join(lines[:5]))
    assert "no footer" in assert_reads("".join(lines[:-3]), points=POINTS[:-1])
    assert "row is cut short" in assert_reads("".join(lines[:-3]) + lines[-3][:74], points=POINTS[:-1])
    assert "row is cut short" in assert_reads(osu_log(POINTS)[:-6], "--ranks", 8, points=POINTS[:-1])


@pytest.mark.parametrize("write", [nccl_log, imb_log])
def test_several_runs(write):
    text = write(ring_points(4), 4) + write(POINTS, 8)
    assert re.search(r"2 runs: \(1\) .* 4 ranks .* \(2\) .* 8 ranks .* --run", refusal(text))
    assert_reads(text, "--run", 2)
    assert_reads(text, "--ranks", 4, points=ring_points(4), ranks=4)
    assert "as run 3" in refusal(text, "--run", 3)


def test_cycles_give_their_medians_unless_one_is_chosen():
    slow, fast = ([(size, round(seconds * scale, 8)) for size, seconds in POINTS] for scale in (3, 0.5))
    for text in (nccl_log(slow + POINTS + fast, 8), json.dumps(nccl_json(slow + POINTS + fast, 8))):
        assert assert_reads(text, time_from="out-of-place time, the median of 3 cycles") == ""
        assert_reads(text, "--run", 3, points=fast)
    assert "2 runs" in refusal(osu_log(slow + POINTS), "--ranks", 8)


@pytest.mark.parametrize("old, new", [("float", " half"), ("sum", "max")])
def test_another_datatype_or_operation_is_another_run_even_at_one_size(old, new):
    head, _, tail = nccl_log([(MIB, 100 * US), (MIB, 200 * US)], 8).rpartition(old)
    assert re.search(f"2 runs: .*{old}.*{new.strip()}", refusal(head + new + tail))


def test_the_runs_that_fit_or_come_nearest_are_listed_first():
    text = imb_log(POINTS, 8, "Gather") * 20 + imb_log(POINTS, 4) * 2
    assert re.search(r"22 runs, of which 2 fit: \(21\) .* \(22\) ", refusal(text))
    assert re.search(r"22 runs: \(21\) .* \(22\) .* and 10 more", refusal(text, "--ranks", 8))


@needs_published
@pytest.mark.parametrize("name, ranks, column", [
    ("dgxa100_hdr_ring_2n", 16, 4), ("dgx1_v100_roce_ring_2n", 16, 4), ("aws_p4de_a100_2n", 16, 5),
    ("alps_gh200_2n", 8, 5), ("osu_archer2_2n", 256, 1), ("osu_aws_hpc6a_128n", 12288, 1),
    ("imb_azure_32n_short", 1408, 4)])
def test_a_published_log_is_read_whole(name, ranks, column):
    text = (PUBLISHED / f"{name}.txt").read_text()
    rows = [line.split() for line in re.findall(r"^(?:0:)? *(\d+ .*)", text, re.MULTILINE)]
    assert_reads(text, *(["--ranks", ranks] if name.startswith("osu") else []), ranks=ranks,
                 points=[(int(row[0]), float(row[column]) * US) for row in rows])
