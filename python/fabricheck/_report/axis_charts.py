"""The charts of time, error, throughput, cost and power that a sweep has without being asked.

Each has one dimension as its x. Of the others, some tell its curves apart, and the rest are held at one value.
"""
from collections import defaultdict
from collections.abc import Iterator, Sequence

from . import text
from .chart import Chart
from .column_chart import Spec, column_chart
from .curves import MAX_CURVES, depends_on, marks_of
from .table import EMPTY, Cell, Column, Table, cells_of, label_of

OF_JOB = {"simulated_s": "time", "error": "error", "throughput": "throughput"}
OF_FABRIC = {"cost": "cost", "power_w": "power"}
FEW_CURVES = 6


def _count_values(columns: Sequence[Column], rows: Sequence[int]) -> int:
    return len({cells_of(columns, row) for row in rows})


def _held(dimension: Column, x: Column, rows: Sequence[int]) -> list[int]:
    """At the value that leaves the most values of x. Of several, the size's largest, and an axis's first."""
    xs: dict[Cell, set[Cell]] = defaultdict(set)
    for row in rows:
        xs[dimension.cells[row]].add(x.cells[row])
    value = max(sorted(xs, reverse=True) if dimension.name == "size_bytes" else xs, key=lambda cell: len(xs[cell]))
    return [row for row in rows if dimension.cells[row] == value]


def _axis_chart(table: Table, rows: Sequence[int], x: Column, y: str, dimensions: Sequence[Column]) -> Chart:
    series: list[Column] = []
    held = []
    for dimension in dimensions:
        if _count_values([x, dimension], rows) == _count_values([x], rows):
            continue  # x decides it
        most = MAX_CURVES if dimension.name == "algorithm" else FEW_CURVES
        if dimension.name != "size_bytes" and _count_values([*series, dimension], rows) <= most:
            series.append(dimension)
        else:
            held.append(dimension)
            rows = _held(dimension, x, rows)
    has_room = y == "simulated_s" and _count_values(series, rows) <= FEW_CURVES // 2
    spec = Spec(x.name, [y, "model_s"] if has_room else [y], series=[column.name for column in series])
    if y == "simulated_s" and all(table["load"].cells[row].is_number for row in rows):
        spec.title = f"Mean completion time against {x.short_name}, below saturation"
    return column_chart(table, spec, rows, label_of(held, rows[0]))


def _charts_of(table: Table, rows: Sequence[int], y: str, collective: str = "") -> Iterator[Chart]:
    rows = [row for row in rows if table[y].cells[row].is_number]
    if y in OF_JOB:
        dimensions = [column for column in table.dimensions if _count_values([column], rows) > 1]
    else:
        marks = marks_of(table, rows, table[y], [table[y]])
        dimensions = [column for column in table.dimensions if depends_on(table, marks, column)]
    xs = [column for column in dimensions if column.name != "algorithm"]
    for x in xs or [table["algorithm"]] * (y in OF_JOB):
        if with_x := [row for row in rows if x.cells[row] != EMPTY]:
            chart = _axis_chart(table, with_x, x, y, dimensions)
            parts = [(OF_JOB | OF_FABRIC)[y], "size" if x.name == "size_bytes" else x.name, collective]
            chart.id = text.file_name("-".join(filter(None, parts)))
            chart.title += f": {collective}" * bool(collective)
            yield chart


def axis_charts(table: Table) -> Iterator[Chart]:
    """Two collectives may have different algorithms of one name, so each has charts of its own."""
    by_collective = defaultdict(list)
    for row, cell in enumerate(table["collective"].cells):
        by_collective[cell].append(row)
    for y in OF_JOB:
        for cell, rows in by_collective.items():
            yield from _charts_of(table, rows, y, cell.name if len(by_collective) > 1 else "")
    for y in OF_FABRIC:
        yield from _charts_of(table, range(len(table.rows)), y)
