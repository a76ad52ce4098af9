"""Which algorithm `size` and `run` call the fastest, and the notes on defaults that may mislead."""
import pytest

from support import CONFIGS, FLOW, MIB, SUPERPOD, answer, dragonfly, fat_tree, invoke, one_switch, rails


def warnings(experiment, *settings):
    return [sentence for sentence in answer("size", experiment, *settings)["ranking"] if "unreliable" in sentence]


def test_size_says_that_it_ranks_by_formula():
    assert "by formula, hierarchical-ring is best from" in invoke("size", SUPERPOD).stdout


@pytest.mark.parametrize("experiment, cause", [
    (SUPERPOD, "scale-up links"),
    (fat_tree(64, 16, oversubscription=3), "oversubscription of 3:1"),
    (dragonfly(4, 2, 4, 2), "oversubscription of 2.67:1"),  # 8 endpoints of a group share 3 cables
    (fat_tree(4, accelerators_per_server=4, ports_per_server=1), "shared ports"),
    (one_switch(6), "6 ranks are no power of two"),
])
def test_size_warns_where_its_ranking_is_unreliable(experiment, cause):
    assert warnings(experiment) and all(cause in sentence for sentence in warnings(experiment))
    assert cause in " ".join(invoke("size", experiment).stdout.split())
    assert cause in invoke("size", experiment, options=["--format", "csv"]).stderr


def test_size_warns_of_a_fold_that_matters_only_at_sizes_that_the_job_lacks():
    (warning,) = warnings(one_switch(48), "job={algorithms: [ring, rabenseifner], sizes: 1KiB}")
    assert "at 1 GiB the formula of rabenseifner" in warning


def test_size_does_not_warn_without_cause():
    assert warnings(fat_tree(128, 16)) == [] == warnings(SUPERPOD, "job.algorithms=ring")


def test_run_names_the_fastest_by_replay():
    # Rabenseifner sends 7/8 of its bytes inside the servers, which its formula does not know.
    run = answer("run", SUPERPOD, "job.sizes=[16MiB, 1KiB]", FLOW)
    assert run["fastest_algorithms"] == [
        {"size_bytes": 1024, "algorithm": "recursive-doubling", "by_formula": "recursive-doubling"},
        {"size_bytes": 16 * MIB, "algorithm": "rabenseifner", "by_formula": "hierarchical-ring"}]
    table = invoke("run", SUPERPOD, "job.sizes=16MiB", FLOW).stdout
    assert "by replay, rabenseifner is fastest at 16 MiB; the formulas would pick hierarchical-ring" in table


def test_run_names_all_that_tie():
    # Two ranks exchange half of the buffer twice under either, and the whole of it once under recursive doubling.
    table = invoke("run", one_switch(2), "job={algorithms: [ring, rabenseifner], sizes: [1MB, 2MB, 4MB]}").stdout
    assert "by replay, ring and rabenseifner are fastest at each size from 1 MB to 4 MB\n" in table


@pytest.mark.parametrize("collective, algorithms", [
    ("all-reduce", ["ring", "rabenseifner", "recursive-doubling"]),
    ("all-gather", ["ring", "recursive-doubling"]),
    ("reduce-scatter", ["ring", "recursive-halving"]),
    ("all-to-all", ["pairwise"]),
])
def test_the_default_algorithms_never_change(collective, algorithms):
    assert answer("size", fat_tree(4), f"job.collective={collective}")["experiment"]["job"]["algorithms"] == algorithms


def test_rails_without_scale_up_links_get_a_note():
    assert "no fabric.scale_up" in invoke("size", rails(16, 8)).stderr
    assert invoke("size", SUPERPOD).stderr == "" == invoke("size", rails(16, 1)).stderr


def test_no_switch_power_is_scaled_far():
    gigabit = CONFIGS / "al-fares-k48.yaml"
    assert "set fabric.switch.power" in invoke("size", gigabit).stderr
    assert answer("size", gigabit)["closed_form"]["power_w"] is None
    assert answer("size", gigabit, "fabric.switch.power=150W")["closed_form"]["power_w"] == 2880 * 150
    assert invoke("size", gigabit, "fabric.switch.power=150W").stderr == "" == invoke("size", fat_tree(8)).stderr
