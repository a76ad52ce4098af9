"""Where formula and result differ: the terms of the gap in time, and the counts of parts."""
from collections import Counter
from collections.abc import Iterator, Sequence

from . import scales, style, text
from .chart import Canvas, Chart
from .table import Row, number, row_label

# Latency and contention, which meet most often, get blue and vermilion.
GAP_COLOURS = {"schedule": style.PINK, "latency": style.BLUE, "bandwidth": style.GREEN, "late": style.ORANGE,
               "contention": style.RED, "neighbours": style.SKY, "packets": style.GREY}
MAX_BARS, NO_GAP_PERCENT = 24, 1e-4


def gap_charts(rows: Sequence[Row]) -> Iterator[Chart]:
    bars = [(row, {term: 100 * (number(row, f"gap_{term}_s") or 0) / predicted for term in GAP_COLOURS}) for row in rows
            if (predicted := number(row, "model_s") or 0) > 0 and number(row, "simulated_s") is not None]
    lengths = {i: length for i, (_, own) in enumerate(bars)
               if (length := sum(abs(part) for part in own.values())) > NO_GAP_PERCENT}
    if not lengths:
        return
    places, seen = {}, Counter[object]()
    for i in sorted(lengths, key=lambda i: -lengths[i]):
        places[i] = seen[bars[i][0].get("algorithm")] = seen[bars[i][0].get("algorithm")] + 1
    shown = [bars[i] for i in sorted(sorted(places, key=lambda i: places[i])[:MAX_BARS])]

    def draw(canvas: Canvas) -> None:
        ends = [[0.0, 0.0] for _ in shown]  # to the left of zero, and to the right
        for term, colour in GAP_COLOURS.items():
            parts = [(i, own[term]) for i, (_, own) in enumerate(shown) if abs(own[term]) > NO_GAP_PERCENT / 100]
            if parts:
                canvas.axes.barh(*zip(*parts), 0.7, [ends[i][part > 0] for i, part in parts], color=colour, label=term)
                canvas.box_key(term, color=colour)
            for i, part in parts:
                ends[i][part > 0] += part
        look = {"marker": "D", "color": style.INK, "markerfacecolor": "white"}
        canvas.axes.plot([sum(pair) for pair in ends], range(len(shown)), linestyle="none", label="sum", **look)
        canvas.marker_key("sum", **look)
        canvas.axes.axvline(0, color=style.GREY, linewidth=0.6)
        canvas.axes.use_sticky_edges = False
        canvas.name_rows([row_label(row) for row, _ in shown])
        scales.numeric_axis(canvas, "x", "Gap (% of predicted)", "number", [end for pair in ends for end in pair])

    caption = "Bars to the right of zero slow the simulation down, and bars to the left speed it up."
    if len(bars) > len(lengths):
        caption += f" Left out: {text.counted(len(bars) - len(lengths), 'row')} with no gap."
    notes = [f"each algorithm's longest, {len(shown)} of {len(lengths):,} rows"] * (len(shown) < len(lengths))
    yield Chart("gap", "The gap, by cause", caption, draw, notes=tuple(notes))


def counts_charts(result: Row) -> Iterator[Chart]:
    formula, graph = result["closed_form"], result.get("graph") or {}
    if result["experiment"].get("fabric", {}).get("kind") == "graph":
        return  # it has no formula
    is_import = result.get("counts_verdict", "") is None  # it is only compared with a fat tree, and may differ from it
    names = [name for name in formula if name.endswith(("switches", "links", "endpoints", "transceivers", "aoc_ends"))
             and not name.startswith("flat_")
             and any((number(parts, name) or 0) > 0 for parts in (formula, graph))][:20]
    sources = {"fat tree" if is_import else "formula": (formula, {"marker": "s", "markersize": 7, "color": style.SKY}),
               "graph": (graph, {"marker": "x", "markersize": 4, "color": style.INK})}

    def both(name: str) -> str:
        counts = [f"{count:,.0f}" for parts in (formula, graph) if (count := number(parts, name)) is not None]
        return (" / " if is_import else " = " if len(set(counts)) == 1 else " ≠ ").join(counts)

    def draw(canvas: Canvas) -> None:
        counts = []
        for source, (parts, look) in sources.items():
            if points := [(count, i) for i, name in enumerate(names) if (count := number(parts, name) or 0) > 0]:
                canvas.axes.plot(*zip(*points), linestyle="none", label=source, **look)
                canvas.marker_key(source, **look)
                counts += [count for count, _ in points]
        canvas.name_rows([name.replace("_", " ") for name in names])
        canvas.note_rows(list(map(both, names)))
        canvas.axes.margins(x=0.1)
        scales.numeric_axis(canvas, "x", "Count", "number", counts, is_log=True, share=0.45)

    if names and is_import:
        yield Chart("counts", "Counts beside a fat tree's",
                    "First a fat tree with as many endpoints, then the imported fabric. They need not agree.", draw)
    elif names and graph:
        yield Chart("counts", "Counts against the formula",
                    "The formula's number comes first, then what was counted on the graph.", draw)
    elif names:
        yield Chart("counts", "Counts by formula", "No graph was built.", draw)
