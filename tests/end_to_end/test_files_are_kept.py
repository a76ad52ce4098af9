"""No output replaces a read-only file, or a file of the user's whose name the user did not give."""
import json
from pathlib import Path

import pytest

from support import answer, fabricheck, fat_tree, invoke

SMALL = {**fat_tree(4), "job": {"algorithms": "ring", "sizes": ["1kB", "1MB"]}, "search": {"minimise": "switches"}}
PLATFORM = ["--as", "simgrid", "-o", "out"]


def files():
    return {path: path.read_bytes() for path in Path("out").iterdir()}


@pytest.mark.parametrize("name", ["platform.xml", "hostfile", "smpirun.args"])
@pytest.mark.parametrize("was_exported", [False, True])
def test_a_platform_keeps_a_file_that_the_user_wrote_or_changed(name, was_exported):
    Path("out").mkdir()
    if was_exported:
        invoke("export", fat_tree(2), options=PLATFORM)
    with open(f"out/{name}", "a") as file:
        file.write("mine\n")
    before = files()
    assert f"out/{name}" in invoke("export", SMALL, options=PLATFORM, status=2).stderr
    assert files() == before
    Path("out", name).unlink()
    invoke("export", SMALL, options=PLATFORM)


def test_a_platform_replaces_an_earlier_one():
    for servers in (4, 2):
        invoke("export", fat_tree(servers), options=PLATFORM)
    assert Path("out/hostfile").read_text() == "node0\nnode1\n"


def test_figures_replace_only_figures():
    Path("run.json").write_text(json.dumps(answer("run", SMALL)))
    for _ in range(2):
        fabricheck("report", "run.json", "--figures", "out")
    Path("out/time.svg").unlink()
    Path("out/counts.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>')
    before = files()
    assert "out/counts.svg" in fabricheck("report", "run.json", "--figures", "out", status=2).stderr
    assert files() == before


def test_a_figure_that_was_edited_as_text_is_kept():
    def report(*settings, status=0):
        Path("run.json").write_text(json.dumps(answer("run", SMALL, *settings)))
        return fabricheck("report", "run.json", "--figures", "out", status=status)

    report()
    Path("out/.fabricheck-checksums").unlink()  # the same figures need none
    report("figures=[{name: mine, x: size_bytes, y: simulated_s}]")
    report("fabric.servers=8")
    report("figures=[{name: mine, x: size_bytes, y: model_s}]")
    figure = Path("out/time.svg")
    figure.write_text(figure.read_text().replace("</svg>", "<text>mine</text></svg>"))
    before = files()
    assert "out/time.svg" in report(status=2).stderr
    assert files() == before


@pytest.mark.parametrize("output", [
    ["export", "--as", "dot", "-o"], ["export", "--set", "job.sizes=8", "--as", "goal", "-o"], ["run", "--flows"],
    ["run", "--links"], ["run", "--trace"], ["run", "--report"], ["search", "--report"]], ids=" ".join)
def test_a_named_file_that_is_read_only(output):
    Path("kept").write_text("mine")
    Path("kept").chmod(0o444)
    Path("link").symlink_to("kept")
    for name in ("kept", "link"):
        assert "read-only" in invoke(output[0], SMALL, options=[*output[1:], name], status=2).stderr
    assert Path("kept").read_text() == "mine"


@pytest.mark.parametrize("command, options, name", [("export", PLATFORM, "hostfile"),
                                                    ("sweep", ["--out", "out"], "results.csv"),
                                                    ("search", ["--out", "out"], "results.csv")])
def test_a_folders_own_file_that_is_read_only(command, options, name):
    invoke(command, SMALL, options=options)
    Path("out", name).chmod(0o444)
    assert f"{name}': it is read-only" in invoke(command, SMALL, options=options, status=2).stderr
