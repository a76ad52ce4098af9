"""The distribution of the completion times of traffic."""
from collections.abc import Iterator

from . import scales, style, text
from .chart import Canvas, Chart
from .curves import MAX_CURVES
from .table import Row, row_label


def completion_charts(result: Row) -> Iterator[Chart]:
    rows = result.get("completion_times", [])[:MAX_CURVES]

    def draw(canvas: Canvas) -> None:
        for i, row in enumerate(rows):
            look = {"color": style.colour(i), "marker": style.marker(i)}
            name = row_label(row).removeprefix("traffic, ")
            canvas.axes.plot(row["fct_s"], row["fractions"], markevery=[50, 99], label=text.label(name), **look)
            if len(rows) > 1:
                canvas.line_key(name, **look)
        times = [time for row in rows for time in row["fct_s"]]
        is_log = scales.suits_logarithm("time", times, True)
        scales.numeric_axis(canvas, "x", "Completion time", "time", times + [0] * (not is_log), is_log=is_log)
        scales.numeric_axis(canvas, "y", "Messages", "fraction", [0, 1])

    if rows:
        yield Chart("completion", "Completion times",
                    "The part of the messages that took no longer. The markers are at "
                    "the median and the 99th percentile.", draw)
