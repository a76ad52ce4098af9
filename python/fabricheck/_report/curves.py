"""Groups rows into curves. Only seeds are ever averaged: rows that differ in anything else, and would fall on one x of
one curve with different values, get curves of their own.
"""
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .table import EMPTY, Cell, Column, Table, cells_of, label_of

MAX_CURVES = 12


class Spread(NamedTuple):
    """One column over the seeds of one setting."""

    low: float
    mean: float
    high: float
    seeds: int


class Mark(NamedTuple):
    row: int  # the first of its setting
    x: Cell
    ys: list[Spread | None]


class Curve(NamedTuple):
    label: str
    marks: list[Mark]  # in order of x
    is_joined: bool  # its marks differ in one numeric dimension, so that a line through them has a meaning


def _spread(column: Column, rows: Iterable[int]) -> Spread | None:
    values = [cell.number for row in rows if (cell := column.cells[row]).is_number]
    if not values:
        return None
    low, high = min(values), max(values)
    return Spread(low, low if low == high else sum(values) / len(values), high, len(values))


def marks_of(table: Table, rows: Iterable[int], x: Column, ys: Sequence[Column],
             apart: Sequence[Column] = ()) -> list[Mark]:
    """A mark for each setting that has an x and any of the ys. Nothing is pooled across the values of `apart`."""
    pools = defaultdict(list)
    for row in rows:
        if x.cells[row] != EMPTY and any(y.cells[row].is_number for y in ys):
            pools[table.settings[row], x.cells[row].order, cells_of(apart, row)].append(row)

    def x_of(pool: list[int]) -> Cell:
        spread = None if x.is_axis else _spread(x, pool)  # a measured x may change with the seed, as a y does
        return Cell(spread.mean) if spread else x.cells[pool[0]]

    return [Mark(pool[0], x_of(pool), [_spread(y, pool) for y in ys]) for pool in pools.values()]


def _values(mark: Mark) -> list[tuple[float, ...] | None]:
    return [spread and spread[:3] for spread in mark.ys]


def depends_on(table: Table, marks: Iterable[Mark], dimension: Column) -> bool:
    """Whether two marks that differ only in this dimension have different values."""
    others = [other for other in table.dimensions if other is not dimension]
    firsts: dict[tuple[Cell, ...], Mark] = {}
    return any(_values(firsts.setdefault(cells_of(others, mark.row), mark)) != _values(mark) for mark in marks)


def _missing_series(table: Table, marks: Iterable[Mark], series: Sequence[Column]) -> Column | None:
    """The first dimension in which two marks with one x on one curve differ, if their values differ too."""
    firsts: dict[object, Mark] = {}
    clashes = [(first.row, mark.row) for mark in marks
               if _values(first := firsts.setdefault((cells_of(series, mark.row), mark.x), mark)) != _values(mark)]
    return next((column for column in table.dimensions
                 if any(column.cells[a] != column.cells[b] for a, b in clashes)), None)


def _hidden_dimensions(table: Table, marks: Sequence[Mark], x: Column) -> list[Column]:
    """Those that vary along a curve, but for the one that a line may follow: x, or the numeric one with most values."""
    values = {column: {column.cells[mark.row] for mark in marks} for column in table.dimensions}
    varying = [column for column in table.dimensions if len(values[column]) > 1]
    numeric = [column for column in varying if all(cell.is_number for cell in values[column])]
    followed = [x] if x in varying else sorted(numeric, key=lambda column: -len(values[column]))[:1]
    return [column for column in varying if column not in followed]


def _curves_by(table: Table, marks: Iterable[Mark], x: Column, series: Sequence[Column]) -> list[Curve]:
    by_series: dict[tuple[Cell, ...], dict[Cell, Mark]] = defaultdict(dict)
    for mark in marks:
        by_series[cells_of(series, mark.row)].setdefault(mark.x, mark)
    lists = ([by_x[cell] for cell in sorted(by_x)] for _, by_x in sorted(by_series.items()))
    return [Curve(label_of(series, own[0].row), own, not _hidden_dimensions(table, own, x)) for own in lists]


def curves_of(table: Table, marks: Sequence[Mark], x: Column, chosen: Sequence[Column]) -> list[Curve]:
    """`chosen` are the columns by which the user tells curves apart."""
    series = list(chosen)
    while missing := _missing_series(table, marks, series):
        series.append(missing)
    curves = _curves_by(table, marks, x, series)
    # What else varies along a curve is named too, as long as the legend has room.
    while mixed := next((curve for curve in curves if not curve.is_joined), None):
        series.append(_hidden_dimensions(table, mixed.marks, x)[0])
        more = _curves_by(table, marks, x, series)
        if len(more) > MAX_CURVES:
            break
        curves = more
    return curves
