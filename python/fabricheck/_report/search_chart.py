"""The designs of a search by their objective and their time, with its constraints and its Pareto front."""
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from . import scales, style, text
from .chart import Canvas, Chart, tip
from .table import Axis, Row, number, unit_of

MAX_MARKERS = 3000
LOOKS: dict[str, dict[str, Any]] = {
    "best": {"marker": "D", "facecolors": style.RED, "edgecolors": style.INK, "s": 30, "zorder": 4},
    "passes": {"marker": "o", "facecolors": style.GREEN, "edgecolors": style.GREEN, "s": 14, "zorder": 3},
    "fails": {"marker": "o", "facecolors": "white", "edgecolors": style.GREY, "s": 14, "zorder": 2}}


def describe(design: Row) -> str:
    """As in "point 3, fabric.servers 64"."""
    return ", ".join(f"{name} {design[name]}" for name in takewhile(lambda name: name != "objective", design))


def _draw_front(canvas: Canvas, front: Sequence[Row], axes: Sequence[Axis]) -> None:
    """A staircase, since nothing is known between two designs. A step has its design's name where there is room."""
    canvas.axes.step([design["simulated_s"] for design in front], [design["objective"] for design in front],
                     where="post",
                     color=style.BLUE, zorder=1, label="Pareto front")
    canvas.line_key("Pareto front", color=style.BLUE)
    variant = next((axis.name for axis in axes if axis.is_variant), None)
    canvas.axes.autoscale_view()
    last = None
    for design in front:
        place = design["simulated_s"], design["objective"]
        x, y = canvas.axes.transLimits.transform(canvas.axes.transScale.transform(place))
        name = f"{text.shortened(str(design[variant]), 16)} ({design['point']})" if variant else str(design["point"])
        if last is None or (last[1] - y) * canvas.height > 1.6 * canvas.line_height or (
                canvas.letters_in((x - last[0]) * (canvas.width - 0.7)) > 2 * len(name)):
            canvas.axes.annotate(text.label(name), place, (4 if x < 0.7 else -4, 4), textcoords="offset points",
                                 ha="left" if x < 0.7 else "right", color=style.GREY, fontsize="small", in_layout=False)
            last = x, y


def search_charts(search: Row, axes: Sequence[Axis]) -> Iterator[Chart]:
    timed = sorted((design for design in search["designs"] if (number(design, "simulated_s") or 0) > 0
                    and number(design, "objective") is not None), key=lambda design: float(design["simulated_s"]))
    if not timed:
        return
    spec, best = search["experiment"]["search"], (search["best"] or {}).get("point")
    front = [design for design in timed if design.get("on_front")]
    stride = len(timed) // MAX_MARKERS + 1
    shown = [one for i, one in enumerate(timed) if i % stride == 0 or one.get("on_front") or one["point"] == best]
    # A limit far from every design would squeeze them together, so it is only named.
    limits = [limit for limit in search["limits"] if min(one[limit["on"]] for one in timed) / 3 < limit["value"] <
              3 * max(one[limit["on"]] for one in timed)]

    def draw(canvas: Canvas) -> None:
        for kind, look in LOOKS.items():
            own = [one for one in shown if kind == ("best" if one["point"] == best else
                                                    "passes" if one["outcome"] == "passes" else "fails")]
            if own:
                canvas.keys.append((canvas.axes.scatter(
                    [one["simulated_s"] for one in own], [one["objective"] for one in own], linewidths=0.7, label=kind,
                    urls=[tip(f"{describe(one)}: {text.amount(one['objective'])}, {text.seconds(one['simulated_s'])}")
                          for one in own], **look), kind))
        values = {name: [one[name] for one in timed] for name in ("simulated_s", "objective")}
        for i, limit in enumerate(limits):
            look = {"color": style.INK, "linewidth": 0.8, "linestyle": style.dashes(i)}
            line = canvas.axes.axvline if limit["on"] == "simulated_s" else canvas.axes.axhline
            line(limit["value"], label=text.label(limit["text"]), **look)
            canvas.line_key(limit["text"], **look)
            values[limit["on"]].append(limit["value"])
        scales.numeric_axis(canvas, "x", "Simulated time", "time", values["simulated_s"],
                            is_log=scales.suits_logarithm("time", values["simulated_s"], True))
        objective = spec["minimise"]
        title, unit = (scales.title_of(objective), unit_of(objective)) if objective.isidentifier() else (objective, "")
        scales.numeric_axis(canvas, "y", title, unit, values["objective"])
        canvas.height = min(0.8 * canvas.width, 3.4)
        canvas.axes.margins(0.08)
        if front:
            _draw_front(canvas, front, axes)

    caption = "A design's time is the longest of its best algorithm, over the sizes and seeds. "
    caption += ("A design on the front is labelled with its point's number, and its variant if it has one." if front
                else
                "These are only the designs that were replayed; `search --all` finds the Pareto front.")
    caption += f" Of the designs off the front, one in {stride} is shown." * (stride > 1)
    others = [one for one in spec.get("subject_to", []) if one not in (limit["text"] for limit in limits)]
    yield Chart("pareto", "Pareto front" if front else "The designs that were replayed", caption, draw,
                notes=(f"{'also ' * bool(limits)}subject to {' and '.join(others)}",) * bool(others))
