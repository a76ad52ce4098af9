"""Reads a report: its page as XML, and its figures as matplotlib's objects."""
import json
import os
import sys
from pathlib import Path
from xml.etree import ElementTree

from support import PROGRAM, ROOT, fabricheck

os.environ["FABRICHECK"] = PROGRAM
sys.path.insert(0, str(ROOT / "python"))
from fabricheck._drawing import Figures, load_report  # noqa: E402 (from the checkout)


def read_page():
    """The whole page is well-formed XML."""
    return ElementTree.fromstring(Path("page.html").read_text())


def report(source):
    if isinstance(source, dict):
        Path("run.json").write_text(json.dumps(source))
        source = "run.json"
    fabricheck("report", source, "-o", "page.html")
    return read_page()


def on_page(page):
    return {figure.get("id"): figure for figure in page.iter("figure")}


def figures(source, *own):
    """Of a result's JSON or a sweep's folder, and with these in place of the experiment's own."""
    loaded = load_report(source if isinstance(source, dict) else Path(source), {"figures": own} if own else {}, True)
    loaded.choose_charts()
    assert loaded.errors == []
    return Figures(loaded)


def drawn(figure, name):
    """What was drawn under this name. An unnamed curve has the name ""."""
    axes = figure.axes[0]
    return [artist for artist in (*axes.lines, *axes.collections, *axes.containers, *axes.patches)
            if artist.get_label() == name or (not name and artist in (*axes.lines, *axes.containers)
                                              and artist.get_label().startswith("_c"))]


def points(figure, name):
    return [(x, y) for line in drawn(figure, name) for x, y in line.get_xydata()]


def heights(figure, name):
    return [y for _, y in points(figure, name)]


def legend(figure):
    return [" ".join(text.get_text().split()) for box in figure.legends for text in box.get_texts()]


def ticks(figure, axis="x"):
    figure.draw_without_rendering()
    return [label.get_text() for label in getattr(figure.axes[0], f"get_{axis}ticklabels")()]


def texts(figure):
    """As a reader sees them."""
    return ["".join(text.itertext()) for text in ElementTree.fromstring(figure.svg).iterfind(".//{*}text")]
