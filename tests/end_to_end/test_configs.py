"""Every shipped experiment works."""
import pytest

from support import CONFIGS, answer, invoke, results

MOST_RANKS = 64  # a ring has 2 p (p - 1) transfers
NO_SWEEP = "sweep=null"  # of a sweep, only the experiment that it varies

every_config = pytest.mark.parametrize("config", sorted(CONFIGS.rglob("*.yaml")),
                                       ids=lambda path: str(path.relative_to(CONFIGS)))


def test_each_family_has_one():
    kinds = {answer("size", config, NO_SWEEP)["experiment"]["fabric"]["kind"] for config in CONFIGS.glob("*.yaml")}
    assert kinds >= {"fat-tree", "rail-optimised", "dragonfly"}


@every_config
def test_size(config):
    done = invoke("size", config, NO_SWEEP)
    assert "predicted" in done.stdout
    assert "does not apply" not in done.stderr


@every_config
def test_run(config):
    """On the whole fabric, but with a small job of whole servers. A workload runs as it is."""
    sized = answer("size", config, NO_SWEEP)
    has_job = "job" in sized["experiment"]
    settings = [NO_SWEEP, *["job.sizes=1MiB"] * has_job]
    if has_job and sized["predictions"][0]["ranks"] > MOST_RANKS:
        server = sized["experiment"]["fabric"].get("accelerators_per_server", 1)
        settings.append(f"job.ranks={max(1, MOST_RANKS // server) * server}")
    predictions = answer("size", config, *settings)["predictions"]
    rows = results(config, *settings)
    assert [{key: row[key] for key in predictions[0]} for row in rows] == predictions
    assert all(row["verdict"] in ("match", "explained") and row["simulated_s"] > 0 for row in rows)
