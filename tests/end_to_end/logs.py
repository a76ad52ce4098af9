"""Made-up benchmark logs in each layout, and the published ones where they are at hand."""
import json
from pathlib import Path

import pytest

from support import ROOT, US, assert_holds, exactly, fabricheck

PUBLISHED = ROOT.parent / "shared" / "data" / "logs"
needs_published = pytest.mark.skipif(not PUBLISHED.is_dir(), reason="the published logs are not here")

ALPHA, BETA = 3 * US, 20e9
ENQUEUE_US = 9.25
SIZES = [8 * 2**i for i in range(30)]

# For each layout: the columns before the out-of-place half, those of a half, and those after the in-place half.
NCCL_LAYOUTS = {
    "before 2022": ("size count type redop", "time algbw busbw error", ""),
    "no redop": ("size count type", "time algbw busbw error", ""),
    "root": ("size count type redop root", "time algbw busbw #wrong", ""),
    "timestamp": ("size count type redop root", "time algbw busbw #wrong", "timestamp"),
    "iterations": ("size count type redop root", "time algbw busbw #wrong i_min i_max i_p99 i_cv%", ""),
    "cputime": ("size count type redop root", "cputime algbw busbw #wrong", ""),
}


def ring_points(ranks, sizes=SIZES, phases=2):
    """Sizes and seconds by the ring's formula, rounded as logs print them."""
    return [(size, round(phases * (ranks - 1) * (ALPHA + size / ranks / BETA), 8)) for size in sizes]


POINTS = ring_points(8)


def nccl_log(points, ranks, layout="root", per_server=0, title=None, phases=2, redop="sum", wrong="0", root=-1,
             datatype="float", groups=None, factor=None):
    """The in-place half takes twice as long. There is a device list if `per_server` is given. `groups` has the group
    of each rank in it, and `factor` overrules the bus factor."""
    front, half, back = (part.split() for part in NCCL_LAYOUTS[layout])
    lines = [f"# Collective test starting: {title}"] if title else []
    lines += ["# nThread 1 nGpus 1 minBytes 8", "#"]
    lines += [f"#  Rank {rank:2} Group {group} Pid {900 + rank} on box{rank // per_server} device {rank % per_server}"
              " GPU" for rank, group in enumerate((groups or [0] * ranks) if per_server else [])]
    lines += ["#   out-of-place   in-place", "#   " + "  ".join(front + half + half + back), "#   (B)  (elements)"]
    for size, seconds in points:
        cells = [size, size // 4, datatype, redop, root][:len(front)]
        for time in (seconds, 2 * seconds):
            rate = size / time / 1e9
            cells += [ENQUEUE_US if "cputime" in half else f"{time / US:.2f}", f"{rate:.2f}",
                      f"{rate * (factor or phases * (ranks - 1) / ranks):.2f}",
                      "3e-07" if "error" in half else wrong, 1.5, 9.5, 8.5, 0.4][:len(half)]
        lines.append("".join(f"{cell:>13}" for cell in cells) + ("  2024-03-01 10:20:30" if back else ""))
    return "\n".join([*lines, "# Out of bounds values : 0 OK", "# Avg bus bandwidth    : 1.5", ""])


def nccl_json(points, processes, gpus=1, time="time", wrong=0):
    """An all-reduce as -J writes it, with a server for each process. Only a process's first device is listed."""
    ranks = processes * gpus

    def half(size, seconds):
        rate = size / seconds / 1e9
        return {time: round(seconds / US, 6) if time == "time" else ENQUEUE_US, "alg_bw": round(rate, 6),
                "bus_bw": round(rate * 2 * (ranks - 1) / ranks, 6), "nwrong": wrong}

    devices = [{"rank": i * gpus, "group": 0, "hostname": f"box{i}", "device": 0, "device_hex": "0000:1b:00"}
               for i in range(processes)]
    results = [{"size": size, "count": size // 4, "type": "float", "redop": "sum", "root": "    -1",
                "out_of_place": half(size, seconds), "in_place": half(size, 2 * seconds)} for size, seconds in points]
    return {"version": 3, "args": ["./build/all_reduce_perf", "-J", "out.json"], "env": ["HOME=/home/someone"],
            "config": {"nthreads": 1, "ngpus": gpus, "devices": devices}, "results": results}


def rccl_json(points, ranks, /, name="AllReduce", phases=2, halves=(0, 1), wrong="0", **counts):
    """As -Z json writes it, with `counts` for the ranks. The second half takes twice as long."""
    def half(size, seconds, in_place):
        rate = size / seconds / 1e9
        return {"numCycle": 0, "name": name, **counts, "size": size, "type": "float", "redop": "sum",
                "inPlace": in_place, "time": round(seconds / US, 6), "algBw": round(rate, 6),
                "busBw": round(rate * phases * (ranks - 1) / ranks, 6), "wrong": wrong}

    return [half(size, seconds * (1 + i), in_place) for size, seconds in points for i, in_place in enumerate(halves)]


def osu_log(points, title="Allreduce", full=False):
    header = "# Size  Avg Latency(us)" + ("  Min Latency(us)  Max Latency(us)  Iterations" if full else "")
    rows = [f"{size:<12}{seconds / US:12.2f}" + ("  0.50  9999999.00  100" if full else "") for size, seconds in points]
    return "\n".join([f"# OSU MPI {title} Latency Test v7.0", header, *rows, ""])


def imb_log(points, ranks, title="Allreduce", banner=None):
    rows = [f"{size:13} 100 {seconds / US / 2:.2f} {seconds / US * 2:.2f} {seconds / US:.2f}"
            for size, seconds in points]
    return "\n".join([*([f"#    {banner}, MPI-1 part"] if banner else []),
                      "#-----", f"# Benchmarking {title}", f"# #processes = {ranks}", "#-----",
                      "   #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]", *rows, ""])


def saved(text):
    Path("bench.log").write_text(text)
    return "bench.log"


def calibration(file, *options):
    return json.loads(fabricheck("calibrate", file, "--format", "json", *options).stdout)


def assert_reads(text, *options, points=POINTS, ranks=8, collective="all-reduce", **fields):
    """Returns the warnings as one text."""
    fit = calibration(saved(text), *options)
    assert_holds(fit, ranks=ranks, collective=collective, **fields)
    assert [(point["size_bytes"], point["measured_s"]) for point in fit["points"]] == [
        (size, exactly(seconds)) for size, seconds in points]
    return "\n".join(fit["warnings"])


def refusal(text, *options):
    return " ".join(fabricheck("calibrate", saved(text), *options, status=2).stderr.split())
