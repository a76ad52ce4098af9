"""MSCCL files: their proof and their times."""
from pathlib import Path

import pytest

from logs import calibration, nccl_log, saved
from programs import HOP, MB, msccl, msccl_ring, refusal, row_of, with_file
from support import MS, US, arguments_for, assert_holds, exactly, invoke, results, setting


def chain(p):
    """A broadcast of one chunk along the ranks."""
    return msccl("broadcast", 1, [[(r + 1 if r < p - 1 else -1, r - 1, [("s" if r == 0 else "rcs" if r < p - 1 else "r",
                                                                         "i0", "i0")])] for r in range(p)])


def all_to_all(p):
    def blocks(r):
        return [(-1, -1, [("cpy", f"i{r}", f"o{r}")]),
                *((peer, -1, [("s", f"i{peer}", "o0")]) for peer in range(p) if peer != r),
                *((-1, peer, [("r", "i0", f"o{peer}")]) for peer in range(p) if peer != r)]
    return msccl("alltoall", p, list(map(blocks, range(p))), in_place=False)


def exchange(waits_for_send=True, waits_for_receive=True):
    """Two ranks send their chunk to each other's scratch, and add it up in a third block."""
    def blocks(peer):
        return [(peer, -1, [("s", "i0", "s0")]), (-1, peer, [("r", "i0", "s0")]),
                (-1, -1, [("nop", "i-1", "i-1", *[(0, 0)] * waits_for_send),
                          ("re", "s0", "i0", *[(1, 0)] * waits_for_receive)])]
    return msccl("allreduce", 1, [blocks(1), blocks(0)], scratch=1)


def scatter_in_place():
    return msccl("reduce_scatter", 2, [[(1 - r, 1 - r, [("s", f"i{1 - r}", "o0"), ("rrc", f"i{r}", "o0")])]
                                       for r in range(2)])


@pytest.mark.parametrize("engine", ["flow", "simgrid"])
@pytest.mark.parametrize("text, ranks, collective, settings, seconds", [
    (msccl_ring(8), 8, "all-reduce", [], 14 * HOP),
    (msccl_ring(8), 8, "all-reduce", ["job.reduce_rate=2GB/s"], 14 * HOP + 3.5 * MS),
    (msccl_ring(8), 8, "all-reduce", ["faults=[{rank: 3, delay: 5ms}]"], 14 * HOP + 5 * MS),
    (all_to_all(8), 8, "all-to-all", [], US + 7 * MS),
    (exchange(), 2, "all-reduce", ["job.reduce_rate=8GB/s"], US + 9 * MS),
    (scatter_in_place(), 2, "reduce-scatter", [], US + 4 * MS),
    (chain(5), 5, "broadcast", [], 4 * (US + 8 * MS)),
    (chain(5), 5, "broadcast", ["algorithms.own.slices=8"], (4 + 7) * HOP)], ids=range(8))
def test_a_derived_time(text, ranks, collective, settings, seconds, engine):
    row = row_of(with_file(text, ranks, collective), *settings, f"simulation.engine={engine}")
    assert row["simulated_s"] == exactly(seconds)


def test_the_slices_are_in_every_output():
    experiment = with_file(msccl_ring(4), 4)
    settings = ["job.algorithms=[ring, own]", "algorithms.own.slices=3"]
    assert [row["slices"] for row in results(experiment, *settings)] == [None, 3]
    for command in ("size", "run"):
        assert "3 slices" in invoke(command, experiment, *settings).stdout


def test_copies_in_groups_and_as_a_neighbour():
    experiment = with_file(msccl_ring(4), 8, size=4 * MB)
    assert "the file is for 4 ranks, and is run on 8" in refusal(experiment)
    row = row_of(experiment, "job.groups={size: 4, stride: 2}", "faults=[{rank: 1, delay: 2ms}]")
    assert_holds(row, job_groups=2, transfers=48, fastest_group_s=exactly(6 * HOP),
                 simulated_s=exactly(6 * HOP + 2 * MS))
    # Six turns of the neighbour's ring keep step with the job's, on the same ports.
    twin = {"placement": {"accelerators": [0, 1, 2, 3]}, "algorithm": "own", "size": 4 * MB}
    assert row_of(experiment, "job.ranks=4", setting("neighbours", [twin]))["simulated_s"] == exactly(6 * (HOP + MS))


def test_calibration():
    log = saved(nccl_log([(size, 6 * (5e-6 + size / 4 / 20e9)) for size in (4**i for i in range(3, 15))], 4))
    fit = calibration(log, "--algorithm", "own", "--experiment", *arguments_for(with_file(msccl_ring(4), 4)))
    assert (fit["alpha_s"], fit["beta_Bps"]) == pytest.approx((5e-6, 20e9), rel=0.01)


RING = msccl_ring(4)


@pytest.mark.parametrize("text, words", [
    (RING.replace('"rrcs"', '"rcs"', 1), ["rank 0, block 0, step 3", "lacks the contribution of rank 0"]),
    (RING.replace('"rcs"', '"rrcs"', 1), ["rank 0, block 0, step 4", "contribution of rank 0 twice"]),
    (RING.replace('"s" srcbuf="i" srcoff="0"', '"s" srcbuf="i" srcoff="1"', 1), ["does not belong"]),
    (RING.replace('"rrcs"', '"rrs"', 1), ["rank 0", "no step writes output chunk 1"]),
    (RING.replace('"r"', '"nop"', 1), ["own.xml:", "rank 3, block 0, step 5", "has no partner"]),
    (RING.replace('cnt="1"', 'cnt="2"', 1), ["rank 1, block 0, step 1", "the sizes differ"]),
    (RING.replace('depid="-1" deps="-1"', 'depid="0" deps="2"', 1), ["deadlock", "cycle"]),
    (RING.replace('srcoff="0"', 'srcoff="4"', 1), ["own.xml:4", "no input chunk 4"]),
    (RING.replace('srcoff="0"', 'srcoff="x"', 1), ["own.xml:4", "srcoff is 'x'"]),
    (RING.replace("<step", "<op"), ["own.xml:4", "older dialect"]),
    (RING.replace("allreduce", "custom"), ["own.xml:1", "cannot check"]),
    (RING.replace("allreduce", "allgather"), ["own.xml:", "there is no input chunk"]),
    (RING[:len(RING) // 2], ["own.xml:", "cut short"]),
    (RING.replace('ngpus="4"', 'ngpus="5"'), ["ngpus is 5"]),
    (exchange(waits_for_send=False), ["block 2, step 1", "race", "block 0 reads in step 0"]),
    (exchange(waits_for_receive=False), ["block 2, step 1", "race", "block 1 writes in step 0"])], ids=range(16))
def test_a_wrong_file_is_refused(text, words):
    message = refusal(with_file(text, 4))
    assert "algorithms.own.file" in message and all(word in message for word in words), message


def test_the_collective_and_the_limits():
    experiment = with_file(RING, 4)
    assert "the file of own is for all-reduce" in refusal(experiment, "job.collective=all-gather")
    assert "lockstep needs steps" in refusal(experiment, "simulation.pacing=lockstep")
    assert "past the limit of 16,777,216 operations" in refusal(with_file(msccl_ring(16), 16),
                                                                "algorithms.own.slices=65536")
    Path("own.xml").write_bytes(RING.encode("utf-16"))
    assert row_of(experiment)["simulated_s"] == exactly(6 * (US + 2 * MS))


def test_without_slices_each_size_takes_the_fastest():
    """In k slices, a chain of 8 takes k + 6 hops of m / k bytes."""
    experiment = with_file(chain(8), 8, "broadcast")
    sizes = [64, 6400, 64_000, 64 * MB]
    times = {size: {k: row_of(experiment, f"algorithms.own.slices={k}", f"job.sizes={size}")["simulated_s"]
                    for k in (1, 4, 16, 64)} for size in sizes}
    del experiment["algorithms"]["own"]["slices"]
    rows = results(experiment, setting("job.sizes", sizes))
    assert [row["slices"] for row in rows] == [min(times[size], key=times[size].get) for size in sizes]
    assert [row["simulated_s"] for row in rows] == [exactly(min(times[size].values())) for size in sizes]
    assert (rows[0]["slices"], rows[-1]["slices"]) == (1, 64)
    assert rows[-1]["simulated_s"] == pytest.approx(70 * MS, rel=2e-3)
    assert "64 slices" in invoke("size", experiment).stdout
