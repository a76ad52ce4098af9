"""The rows of a run, a sweep or a search by column, for the figures that draw any column against any other.

A dimension is a column that tells rows apart: the algorithm, the size, or an axis of the sweep other than a seed. The
rows that agree in every dimension are a setting, and differ only in their seeds.
"""
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from . import text

Row = Mapping[str, Any]

# The axes that have a column of their own in each row of a replay.
ROW_COLUMNS = {"job.collective": "collective", "job.algorithms": "algorithm", "job.sizes": "size_bytes",
               "workload.traffic.size": "size_bytes"}
UNITS = {"_s": "time", "_bytes": "size", "_w": "power", "_gbps": "speed", "_flops": "FLOP/s", "error": "fraction",
         "_share": "fraction", "throughput": "fraction", "load": "fraction"}


def number(row: Row, name: str) -> float | None:
    """None unless the field is a number that arithmetic on axes cannot overflow with."""
    value = row.get(name)
    if type(value) not in (int, float) or value is None or not abs(value) < 1e60:
        return None
    return value if abs(value) > 1e-60 else 0


def row_label(row: Row) -> str:
    """The algorithm and the size. A workload has no size."""
    size = number(row, "size_bytes")
    return f"{row.get('algorithm')}{'' if size is None else ', ' + text.size(size)}"


def unit_of(name: str) -> str:
    return next((unit for end, unit in UNITS.items() if name.endswith(end)), "number")


class Cell(NamedTuple):
    """Numbers sort by value, and names in the order in which they first came."""

    number: float = -math.inf  # in bytes, seconds, watts or Gb/s
    order: int = 0
    name: str = ""
    written: str = ""  # as in the sweep's CSV

    @property
    def is_number(self) -> bool:
        return self.number > -math.inf


EMPTY = Cell()


@dataclass(eq=False)
class Column:
    name: str
    unit: str
    short_name: str  # for a legend, as in "link speed"
    is_axis: bool
    cells: list[Cell] = field(repr=False)

    def text(self, cell: Cell) -> str:
        if cell.order or not cell.is_number:
            return cell.name if cell.order else "none"
        return text.in_unit(cell.number, self.unit)

    def matches(self, cell: Cell, value: Row) -> bool:
        """Whether the cell has a value of `where`, which the program has read in every unit."""
        bare = re.sub(r"(?<!^)[-_ ]", "", cell.name.lower())
        if cell.order and (bare in (value["name"], re.sub(r"(?<!^)[-_ ]", "", value["text"].lower()))
                           or cell.written == value["text"]):
            return True
        wanted = value["numbers"].get(self.unit, value["numbers"].get("number"))
        return wanted is not None and math.isclose(wanted, cell.number, rel_tol=1e-9)


class Axis:
    def __init__(self, axis: Row, stride: int) -> None:
        self.name: str = axis["name"]
        self.unit: str = axis["unit"]
        self.is_seed: bool = axis["is_seed"]
        self.is_variant: bool = not axis["is_key"]
        self._stride, self._size = stride, int(axis["size"])
        self._cells = {position: Cell(-math.inf if value is None else value, position + 1, name, written)
                       for position, value, name, written in axis["values"]}

    def cell(self, point: int) -> Cell:
        return self._cells[point // self._stride % self._size]


def read_axes(axes: Sequence[Row]) -> list[Axis]:
    """The last varies fastest."""
    return [Axis(axis, math.prod(later["size"] for later in axes[i + 1:])) for i, axis in enumerate(axes)]


class Table:
    """`claims` gives the column that each of the user's formulas predicts. Its own values are in `claim_NAME`."""

    def __init__(self, rows: Sequence[Row], axes: Sequence[Axis], claims: Mapping[str, str]) -> None:
        self.rows, self.claims = rows, claims
        self.axes = {axis.name: axis for axis in axes}
        self._columns: dict[str, Column] = {}

    def __getitem__(self, name: str) -> Column:
        if name not in self._columns:
            axis = self.axes.get(name)
            claimed = self.claims.get(name.removeprefix("claim_"), name) if name.startswith("claim_") else name
            cells = [axis.cell(row["point"]) for row in self.rows] if axis else self._cells(name)
            self._columns[name] = Column(name, axis.unit if axis else unit_of(claimed), self._short_name(name),
                                         axis is not None, cells)
        return self._columns[name]

    @cached_property
    def dimensions(self) -> list[Column]:
        def tells_rows_apart(axis: Axis) -> bool:
            own = ROW_COLUMNS.get(axis.name)
            return not axis.is_seed and (own is None or all(row.get(own) is None for row in self.rows))

        names = ["collective", "algorithm", *(name for name, axis in self.axes.items() if tells_rows_apart(axis))]
        return [self[name] for name in (*names, "size_bytes")]

    @cached_property
    def settings(self) -> list[int]:
        """By row."""
        numbers: dict[tuple[Cell, ...], int] = {}
        return [numbers.setdefault(key, len(numbers)) for key in zip(*(column.cells for column in self.dimensions))]

    def _cells(self, name: str) -> list[Cell]:
        names: dict[str, Cell] = {}

        def cell(row: Row) -> Cell:
            value = row.get(name)
            if isinstance(value, (str, bool)):
                word = str(value).lower() if isinstance(value, bool) else value
                return names.get(word) or names.setdefault(word, Cell(order=len(names) + 1, name=word, written=word))
            return EMPTY if (value := number(row, name)) is None else Cell(value)

        return [cell(row) for row in self.rows]

    def _short_name(self, name: str) -> str:
        """As many of the name's last parts as tell it from the axes."""
        parts = name.split(".")
        kept = next((n for n in range(1, len(parts)) if not any(
            other != name and other.endswith("." + ".".join(parts[-n:])) for other in self.axes)), len(parts))
        return " ".join(parts[-kept:]).replace("_", " ")


def cells_of(columns: Iterable[Column], row: int) -> tuple[Cell, ...]:
    return tuple(column.cells[row] for column in columns)


def label_of(columns: Iterable[Column], row: int) -> str:
    """As in "rail-only, connections 4"."""
    def part(column: Column) -> str:
        cell = column.cells[row]
        words = column.text(cell)
        is_clear = column.name == "size_bytes" or not (cell.is_number or words in ("none", "auto", "true", "false"))
        return words if is_clear else f"{column.short_name} {words}"

    return ", ".join(map(part, columns))
