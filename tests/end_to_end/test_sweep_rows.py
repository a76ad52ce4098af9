"""An algorithm that is slow, crashes or cannot run loses only its own rows."""
import json
import os
import resource
import signal

import pytest

from drawings import figures, legend, on_page, report
from support import LINK, MIB, US, answer, assert_holds, exactly, invoke, one_switch, rails
from sweeps import (ENDLESS, IN_FULL, column, descendants, ending, journals, seeds, started, sweep, swept, table,
                    tables, wait_until)

QUICK = "recursive-doubling"


def either_order(*algorithms):
    return pytest.mark.parametrize("algorithms", [list(algorithms), list(reversed(algorithms))], ids=" ".join)


def with_endless_ring(algorithms):
    job = {"algorithms": algorithms, "sizes": "1MiB", "placement": "random"}
    return swept({"fabric.servers": [ENDLESS]}, ports=256, job=job, simulation=IN_FULL)


def uneven(algorithms, axes, **sections):
    """Where its three ranks lie in two servers, hierarchical-ring cannot run."""
    job = {"algorithms": algorithms, "sizes": ["1KiB", "1MiB"], "ranks": 3, "placement": "random"}
    return swept(axes, job=job, **rails(3, 2, scale_up={"bandwidth": "450GB/s"}), **sections)


def assert_only_the_ring_failed(algorithms, words):
    assert column("algorithm") == algorithms
    rows = {row["algorithm"]: row for row in table()}
    assert_holds(rows["ring"], status="failed", size_bytes=MIB, simulated_s=None)
    assert rows["ring"]["message"].startswith("ring at 1 MiB: ") and words in rows["ring"]["message"]
    assert_holds(rows[QUICK], status="ok", message=None, ranks=ENDLESS)
    assert {row["algorithm"]: (row["seeds"], row["failed_seeds"]) for row in table("summary.csv")} == {
        "ring": (0, 1), QUICK: (1, 0)}


@either_order("ring", QUICK)
def test_a_slow_algorithm(algorithms):
    experiment = with_endless_ring(algorithms)
    assert "1 failed (1 only in some rows)" in sweep(experiment, "--time-limit", "3s").stdout
    assert_only_the_ring_failed(algorithms, "time limit of 3")
    # No row could finish in this time, so the one that is there was not run again.
    sweep(experiment, "--retry-failed", "--time-limit", "100ms")
    assert_only_the_ring_failed(algorithms, "time limit of 100")


@either_order("multi-ring", QUICK)
def test_an_algorithm_over_the_memory_limit(algorithms):
    # Multi-ring has eight transfers at once for each rank, and the other one. A transfer is up to 256 flows.
    experiment = swept({}, **rails(64, 8, scale_up={"bandwidth": "450GB/s"}),
                       routing={"policy": "ecmp", "connections": 256}, job={"algorithms": algorithms, "sizes": "1GiB"})
    sweep(experiment, "--memory-limit", "80MiB")
    assert dict(zip(column("algorithm"), column("message"))) == {
        QUICK: None, "multi-ring": "multi-ring at 1 GiB: out of memory; the memory limit is 80 MiB"}


def test_a_crashing_algorithm():
    def forbid_core_files():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    killed = set()
    with started(with_endless_ring(["ring", QUICK]), "-j", 1, preexec_fn=forbid_core_files) as process:
        for task in "the whole point", "the ring alone":
            (worker,) = wait_until(lambda: descendants(process).keys() - killed, "a worker")
            wait_until(lambda: cpu_seconds(worker) > 0.1, task)
            os.kill(worker, signal.SIGABRT)
            killed.add(worker)
        assert ending(process)[0] == 0
    assert_only_the_ring_failed(["ring", QUICK], "signal 6")


def cpu_seconds(pid):
    with open(f"/proc/{pid}/stat") as stat:
        return sum(map(int, stat.read().rpartition(")")[2].split()[11:13])) / os.sysconf("SC_CLK_TCK")


def test_a_retry_completes_the_point():
    # The ring replays a million transfers and more, and recursive doubling 10,000.
    experiment = {**with_endless_ring(["ring", QUICK]), "sweep": {"fabric.servers": [1024]}}
    sweep(experiment, "--time-limit", "20ms")
    assert column("status")[0] == "failed"
    sweep(experiment, "--retry-failed")
    sweep(experiment, out="plain")
    assert column("status") == ["ok", "ok"]
    assert tables() == tables("plain")


@either_order("hierarchical-ring", "ring")
def test_an_algorithm_that_cannot_run_under_some_seeds(algorithms):
    claims = {"steps": {"predicts": "transfers", "formula": "2 * p * (p - 1)", "algorithm": "ring", "within": 0}}
    sweep(uneven(algorithms, seeds(12), claims=claims))
    sweep(uneven(["ring"], seeds(12), claims=claims), out="alone")
    assert [row for row in table() if row["algorithm"] == "ring"] == table(out="alone")
    failed = [row for row in table() if row["status"] == "failed"]
    points = len(failed) // 2
    assert 0 < points < 12 and all("equally many ranks" in row["message"] for row in failed)

    summary = table("summary.csv")
    assert [row["algorithm"] for row in summary] == [name for name in algorithms for _ in range(2)]
    assert [row for row in summary if row["algorithm"] == "ring"] == table("summary.csv", "alone")
    for row in summary:
        if row["algorithm"] != "ring":
            assert_holds(row, ranks=3, seeds=12 - points, failed_seeds=points)

    page = report("out")
    assert f"{12 - points} fine, 0 with a failed check, {points} failed" in "".join(page.itertext())
    assert [item.text for item in page.iter("li")] == [f"Point {row['point']}: {row['message']}" for row in failed]
    assert set(legend(figures("out")["time-size"])) >= set(algorithms)
    # Every seed that ran gives the same time, and a failed one must not count as a spread.
    assert len({(row["algorithm"], row["size_bytes"], row["simulated_s"]) for row in table()
                if row["status"] != "failed"}) == len(summary)
    assert "seeds" not in on_page(page)

    before = tables()
    assert f"{points} of the sweep's 12 points to run" in sweep(uneven(
        algorithms, seeds(12), claims=claims), "--retry-failed").stderr
    assert tables() == before


def test_a_failed_claim_beside_a_failed_row_gives_status_1():
    claims = {"none": {"predicts": "endpoints", "formula": "1", "within": 0}}
    experiment = uneven(["hierarchical-ring", "ring"], {"job.placement": ["packed"]}, claims=claims)
    sweep(experiment, status=1)
    assert column("status") == ["failed", "failed", "ok", "ok"]
    assert column("message")[2:] == ["the claim none fails"] * 2
    sweep(experiment, "--shard", "0/1", status=1)


def test_a_point_that_no_algorithm_can_run_keeps_one_row():
    sweep(swept({"faults": [[{"switch": "leaf0"}]]}, job={"algorithms": ["ring", QUICK], "sizes": [1024, MIB]}))
    (row,) = table()
    assert_holds(row, status="failed", algorithm=None)
    assert json.loads(journals()[0].read_text())["rows"] == []


def test_size_keeps_the_other_predictions():
    experiment = uneven(["hierarchical-ring", "ring"], {"job.placement": ["packed"]})
    rows = answer("size", experiment)["points"]
    assert [(row["algorithm"], row["status"]) for row in rows] == [
        ("hierarchical-ring", "failed")] * 2 + [("ring", "ok")] * 2


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_size_fails_if_every_point_is_invalid(form):
    # One switch has 64 ports.
    experiment = {**one_switch(4), "sweep": {"fabric.servers": [65, 66]}}
    done = invoke("size", experiment, options=["--format", form], status=2)
    assert "every point" in done.stderr and "66" in done.stdout


def test_a_size_that_is_listed_twice_is_one_sample():
    sweep({**one_switch(4), "job": {"algorithms": "ring", "sizes": [MIB, "1MiB"]}, "sweep": seeds(3)})
    (row,) = table("summary.csv")
    assert_holds(row, seeds=3, mean_s=exactly(6 * (US + MIB / 4 / LINK)))
