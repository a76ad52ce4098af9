"""The fullest queues of a packet simulation over time."""
from collections.abc import Iterator

from . import scales, style, text
from .chart import Canvas, Chart
from .table import Row, row_label


def _queue_chart(row: Row, place: int) -> Chart:
    def draw(canvas: Canvas) -> None:
        times = [i * row["interval_s"] for i in range(len(row["links"][0]["bytes"]))]
        for i, link in enumerate(row["links"]):
            look = {"color": style.colour(i), "marker": style.marker(i)}
            canvas.axes.plot(times, link["bytes"], markevery=(3 * i, 24), label=text.label(link["link"]), **look)
            canvas.line_key(link["link"], **look)
        scales.numeric_axis(canvas, "x", "Time", "time", times)
        scales.numeric_axis(canvas, "y", "Queue", "size", [0, *(max(link["bytes"]) for link in row["links"])])

    return Chart(f"queues-{place}", f"The fullest queues: {row_label(row)}",
                 "The bytes that wait for each switch output, sampled at even intervals. A peak between two samples is "
                 "missed.", draw)


def queue_charts(result: Row) -> Iterator[Chart]:
    for place, row in enumerate(result.get("queues", []), 1):
        yield _queue_chart(row, place)
