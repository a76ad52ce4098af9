"""Reads what the program hands over for a report, and chooses the charts."""
import difflib
import json
import sys
from collections.abc import Iterable, Iterator

from .._errors import InputError
from . import text
from .axis_charts import OF_FABRIC, OF_JOB, axis_charts
from .chart import Chart
from .column_chart import Spec, column_chart, rows_of
from .fabric_chart import fabric_chart
from .gap_charts import counts_charts, gap_charts
from .queue_charts import queue_charts
from .search_chart import search_charts
from .size_charts import nccl_charts, size_charts
from .step_charts import step_charts, timeline_charts
from .sweep_charts import seed_charts, winner_charts
from .table import Row, Table, number, read_axes
from .traffic_charts import completion_charts

# A sweep may have a million rows, so it keeps only these columns and those that the user's figures name.
OF_EVERY_SWEEP = {"point", "message", "failure", "collective", "algorithm", "ranks", "size_bytes", "model_s", "mean_s",
                  "median_s", "p95_s", "least_s", "most_s", "rate_tolerance", "load", *OF_JOB, *OF_FABRIC}


class Report:
    """Its `kind` is "run", which `size` and `build` give too, "sweep", "sized sweep" or "search"."""

    def __init__(self, lines: Iterable[str | bytes]) -> None:
        rows = map(json.loads, lines)
        head = next(rows)
        self.kind: str = head["kind"]
        self.result: Row = head["result"]
        self.specs = [Spec(**spec) for spec in head["figures"]]
        self.axes = read_axes(head["axes"])
        self.columns = {axis.name for axis in self.axes}
        wanted = {*OF_EVERY_SWEEP, *(f"claim_{name}" for name in head["claims"]),
                  *(name for spec in self.specs for name in spec.columns())}
        self.rows: list[Row] = []
        self.failed: list[Row] = []
        for row in rows:
            self.columns.update(row)
            kept = {sys.intern(name): value for name, value in row.items() if self.kind != "sweep" or name in wanted}
            (self.failed if "failure" in row else self.rows).append(kept)
        self.table = Table(self.rows, self.axes, head["claims"])
        self.search: Row | None = self.result if self.kind == "search" else self.result.get("search")
        self.is_replayed = any("simulated_s" in row for row in self.rows[:1])
        self.rate_tolerance = max((number(row, "rate_tolerance") or 0 for row in self.rows), default=0)
        # A figure that cannot be drawn is an error only if these rows are all that the experiment can give.
        is_whole = self.result["missing"] == 0 if self.kind == "sweep" else self.kind == "run" and self.is_replayed
        self.charts: list[Chart] = []
        self.errors: list[str] = []
        self.notes: list[str] = []
        self._left_out = self.errors if is_whole or head["figures_are_given"] else self.notes

    def own_chart(self, spec: Spec) -> Chart:
        if not self.rows:
            raise InputError("there are no results to draw")
        for name in spec.columns():
            if name not in self.columns:
                near = difflib.get_close_matches(name, sorted(self.columns), 1)
                raise InputError(f"the results have no column '{name}'"
                                 + "".join(f"; the nearest column is '{one}'" for one in near))
        return self._labelled(column_chart(self.table, spec, rows_of(self.table, spec), self._note_on_designs()))

    def choose_charts(self) -> None:
        """Fills `charts`, `notes` and `errors`. The user's charts come first, and keep their names."""
        for spec in self.specs:
            try:
                self.charts.append(self.own_chart(spec))
            except InputError as error:
                self._left_out.append(f"figures: {spec.name} is left out, since {error}")
        taken = {spec.name for spec in self.specs}
        for chart in self._built_in_charts():
            while chart.id in taken:
                chart.id += "-built-in"
            taken.add(chart.id)
            self.charts.append(self._labelled(chart))

    def _labelled(self, chart: Chart) -> Chart:
        if self.rate_tolerance and chart.id != "counts":
            chart.notes += (text.approximate_by(self.rate_tolerance),)
        return chart

    def _note_on_designs(self) -> str:
        """A design has one time, and only if it was replayed."""
        if self.kind != "search":
            return ""
        timed = sum(number(row, "simulated_s") is not None for row in self.rows)
        return "; ".join(["slowest seed"] * any(axis.is_seed for axis in self.axes)
                         + [f"{timed:,} of {text.counted(len(self.rows), 'design')} replayed"]
                         * (timed < len(self.rows)))

    def _built_in_charts(self) -> Iterator[Chart]:
        if self.search:
            yield from search_charts(self.search, self.axes)
        if self.kind in ("sweep", "sized sweep"):
            yield from axis_charts(self.table)
        if self.kind == "sweep":
            yield from seed_charts(self.table)
            yield from winner_charts(self.table, self.failed)
        if self.kind == "run":
            yield from self._charts_of_run()

    def _charts_of_run(self) -> Iterator[Chart]:
        steps = list(step_charts(self.rows[0])) if self.rows else []
        if steps:
            yield from timeline_charts(self.result, self.rows[0])
            yield from steps
        else:
            yield from size_charts(self.result, self.rows, self.table.claims)
            yield from nccl_charts(self.rows)
            yield from gap_charts(self.rows)
            yield from completion_charts(self.result)
        yield from queue_charts(self.result)
        for place, loads in enumerate(self.result.get("link_loads", []), 1):
            if loads.get("nodes"):
                yield fabric_chart(loads, place)
        yield from counts_charts(self.result)
