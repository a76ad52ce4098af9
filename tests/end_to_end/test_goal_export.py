"""An exported GOAL file takes the job's time, or is refused."""
import random
from pathlib import Path

import pytest

from programs import HOP, row_of, slow_switch
from support import arguments_for, exactly, fat_tree, invoke, run_program

TO_FILE = ["--as", "goal", "-o", "out.goal"]


def test_a_file_that_would_take_another_time_is_written_only_on_request():
    job = "job={collective: reduce, algorithms: binomial, sizes: 1MB}"
    invoke("export", slow_switch(4), job, options=TO_FILE)
    assert row_of(slow_switch(4), "workload.goal=out.goal")["simulated_s"] == exactly(2 * HOP)
    nccl = ["job={algorithms: nccl, sizes: 1kB}", "nccl.gpu=h100", "fabric.scale_up.bandwidth=450GB/s"]
    before = Path("out.goal").read_text()
    assert "--inexact" in invoke("export", fat_tree(4), *nccl, options=TO_FILE, status=2).stderr
    assert Path("out.goal").read_text() == before
    invoke("export", fat_tree(4), *nccl, options=[*TO_FILE, "--inexact"])
    assert Path("out.goal").read_text() != before


@pytest.mark.parametrize("more, words", [
    ("faults=[{rank: 1, delay: 1ms}]", "no late ranks"),
    ("neighbours=[{placement: {accelerators: [2, 3]}, size: 1MB}]", "no neighbours")])
def test_what_the_file_would_leave_out_is_refused(more, words):
    said = invoke("export", slow_switch(4), "job={ranks: 2, algorithms: ring, sizes: 1MB}", more, options=TO_FILE,
                  status=2).stderr
    assert words in said and not Path("out.goal").exists()


def test_a_random_job_is_refused_just_if_its_file_takes_another_time():
    draw = random.Random(1)
    statuses = set()
    for _ in range(20):
        fabric = fat_tree(draw.randint(3, 12), 8, oversubscription=draw.choice([1, 3]))
        algorithm = draw.choice(["ring", "rabenseifner", "recursive-doubling", "double-binary-tree"])
        job = f"job={{algorithms: {algorithm}, sizes: {draw.choice(['1kB', '1MB'])}}}"
        status = run_program("export", *arguments_for(fabric, [job]), *TO_FILE).returncode
        invoke("export", fabric, job, options=[*TO_FILE, "--inexact"])
        ratio = row_of(fabric, "workload.goal=out.goal")["simulated_s"] / row_of(fabric, job)["simulated_s"]
        assert status == (0 if abs(ratio - 1) <= 1e-3 else 2)
        statuses.add(status)
    assert statuses == {0, 2}
