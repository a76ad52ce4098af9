"""What a GOAL file cannot express is not exported."""
from pathlib import Path

import pytest

from programs import slow_switch
from support import invoke


@pytest.mark.parametrize("more, words", [
    (["faults=[{rank: 1, delay: 1ms}]"], "no late ranks"),
    (["neighbours=[{placement: {accelerators: [2, 3]}, size: 1MB}]"], "no neighbours"),
    (["simulation.pacing=lockstep"], "no barrier"),
    (["job.algorithms=nccl", "nccl.gpu=h100", "fabric.scale_up.bandwidth=450GB/s"], "rates and latencies of nccl")])
def test_what_the_file_would_leave_out_is_refused(more, words):
    said = invoke("export", slow_switch(4), "job={ranks: 2, algorithms: ring, sizes: 1MB}", *more,
                  options=["--as", "goal", "-o", "out.goal"], status=2).stderr
    assert words in said and not Path("out.goal").exists()
