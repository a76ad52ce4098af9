"""A chart of any columns against another: those that the user asks for, and those that a sweep has anyway."""
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._errors import InputError
from . import scales, style, text
from .chart import Canvas, Chart, thinned
from .curves import MAX_CURVES, Curve, Mark, curves_of, marks_of
from .table import Column, Row, Table

MAX_MARKERS_ON_LINE, MAX_MARKERS, MAX_BARS = 40, 600, 48


@dataclass
class Spec:
    """An item of the key `figures`, as the program has read it."""

    x: str
    y: list[str]
    name: str = ""
    title: str = ""
    series: list[str] = field(default_factory=list)
    where: Mapping[str, Sequence[Row]] = field(default_factory=dict)
    x_label: str = ""
    y_label: str = ""
    x_scale: str = "auto"
    y_scale: str = "auto"
    y_from_zero: bool = True
    width_mm: float | None = None

    def columns(self) -> list[str]:
        return [self.x, *self.y, *self.series, *self.where]


def rows_of(table: Table, spec: Spec) -> list[int]:
    """Those that `where` leaves."""
    rows = list(range(len(table.rows)))
    for name, values in spec.where.items():
        column = table[name]
        present = sorted({column.cells[row] for row in rows})
        for value in values:
            if not any(column.matches(cell, value) for cell in present):
                listed = [column.text(cell) for cell in present[:12]] + ["and more"] * (len(present) > 12)
                raise InputError(f"no row has {name} '{value['text']}'; the values are {', '.join(listed)}")
        chosen = {cell for cell in present if any(column.matches(cell, value) for value in values)}
        rows = [row for row in rows if column.cells[row] in chosen]
    return rows


def _in_sentence(title: str) -> str:
    return title[:1].lower() + title[1:]


def _measures_of(table: Table, spec: Spec) -> dict[str, str]:
    """The columns to draw, with their names in the legend: the user's, and then the claims about those."""
    first, times = spec.y[0], {"simulated_s", "model_s"}
    for y in spec.y:
        if table[y].unit != table[first].unit or (y.endswith("_GBps") != first.endswith("_GBps")
                                                  and not y.startswith("claim_")):
            raise InputError(f"{first} and {y} have different units, so they cannot share an axis")
    # The first has the solid line or the bar.
    ys = sorted(spec.y, key=lambda y: (y != "simulated_s", y in ("model_s", "measured_s") or y.startswith("claim_")))
    names = {y: y[6:] if y.startswith("claim_") else _in_sentence(scales.title_of(y)) for y in ys}
    names |= {y: y[:-2].replace("model", "predicted") for y in times if y in names}
    for claim, predicts in table.claims.items():
        if predicts in spec.y or (predicts in times and times & set(spec.y)):
            names.setdefault(f"claim_{claim}", f"{claim} (claim)")
    return names


def _is_logarithmic(column: Column, values: Sequence[float], scale: str, is_x: bool) -> bool:
    if scale == "log" and min(values) <= 0:
        raise InputError(f"{column.name} has the value {min(values):g}, which a logarithmic axis cannot show")
    return scales.suits_logarithm(column.unit, values, is_x) if scale == "auto" else scale == "log"


class _Drawing:
    def __init__(self, spec: Spec, x: Column, y: Column, measures: Mapping[str, str], curves: list[Curve]) -> None:
        self.spec, self.x, self.y, self.curves = spec, x, y, curves
        self.columns, self.names = list(measures), list(measures.values())
        marks = [mark for curve in curves for mark in curve.marks]
        self.drawn = [i for i in range(len(measures)) if any(mark.ys[i] for mark in marks)]
        self.ys = [value for mark in marks for spread in mark.ys if spread for value in (spread.low, spread.high)]
        self.is_y_log = _is_logarithmic(y, self.ys, spec.y_scale, False)
        self.firsts = [spread for mark in marks if (spread := mark.ys[0])]

        cells = sorted({mark.x for mark in marks})
        # No scale suits sizes that include zero, so they stand evenly, as names do.
        has_empty_message = x.unit == "size" and cells[0].number == 0 and spec.x_scale == "auto"
        has_names = has_empty_message or not all(cell.is_number for cell in cells)
        if has_names and spec.x_scale != "auto":
            raise InputError(f"{spec.x} has names, which have no x_scale")
        self.places = {cell: i for i, cell in enumerate(cells)} if has_names else {}
        self.xs = [] if has_names else sorted({cell.number for cell in cells})
        self.is_x_log = not has_names and _is_logarithmic(x, self.xs, spec.x_scale, True)
        self.has_bars = has_names and not self.is_y_log and spec.y_from_zero and len(cells) * len(curves) <= MAX_BARS
        # Over a name the curves stand side by side, unless each has a name to itself.
        self.abreast = 1 if len(cells) == len(marks) == len(curves) else len(curves)
        self.each = min(0.14 * len(cells), 0.8 / self.abreast)

    def has_line(self, curve: Curve) -> bool:
        return not self.places and curve.is_joined and len(curve.marks) > 1

    def caption(self) -> str:
        sentences = []
        if any(spread.low < spread.high for spread in self.firsts):
            seeds = {spread.seeds for spread in self.firsts}
            spans = "bands" if any(map(self.has_line, self.curves)) else "whiskers"
            sentences.append(f"Each value is the mean over {'up to ' * (len(seeds) > 1)}{max(seeds)} seeds, and "
                             f"{spans} "
                             "span the least to the greatest.")
        if any(len(curve.marks) > MAX_MARKERS for curve in self.curves):
            sentences.append("Of neighbouring points in a long series, the highest and the lowest are shown.")
        return " ".join(sentences)

    def draw(self, canvas: Canvas) -> None:
        if canvas.series and (self.places or canvas.names):
            raise InputError("where x has names, two plots on the same axes would cover each other; give each its own")
        for i in range(len(self.curves)):
            self._draw_seeds(canvas, i)
            for measure in self.drawn:
                self._draw_measure(canvas, i, measure)
        self._add_keys(canvas)
        canvas.series += len(self.curves)
        spec, title = self.spec, scales.title_of(self.y.name)
        if len(spec.y) > 1:
            other = "Bandwidth (GB/s)" if self.y.name.endswith("_GBps") else "Value"
            title = "Time" if self.y.unit == "time" else other
        from_zero = [0.0] * (spec.y_from_zero and not self.is_y_log)
        scales.numeric_axis(canvas, "y", title, self.y.unit, self.ys + from_zero, is_log=self.is_y_log,
                            own_title=spec.y_label)
        if from_zero:
            canvas.axes.axhline(0, visible=False, label="_zero").sticky_edges.y.append(0)
            canvas.axes.update_datalim([(1, 0)], updatex=False)
            canvas.axes.autoscale_view()
        if self.places:
            scales.named_axis(canvas, spec.x_label or scales.title_of(spec.x), list(map(self.x.text, self.places)))
        else:
            scales.numeric_axis(canvas, "x", scales.title_of(spec.x), self.x.unit, self.xs, is_log=self.is_x_log,
                                ticks_at_values=self.x.is_axis or spec.x in ("ranks", "size_bytes"),
                                own_title=spec.x_label)

    def _x_of(self, curve: int, mark: Mark) -> float:
        if not self.places:
            return mark.x.number
        return self.places[mark.x] + (curve % self.abreast - (self.abreast - 1) / 2) * self.each

    def _draw_seeds(self, canvas: Canvas, i: int) -> None:
        curve = self.curves[i]
        spans = [(self._x_of(i, mark), spread.low, spread.high) for mark in curve.marks if (spread := mark.ys[0])]
        if all(low == high for _, low, high in spans):
            return
        kept = sorted({*thinned(spans),
                       *((x, low, high) for x, high, low in thinned([(x, b, a) for x, a, b in spans]))})
        if self.has_line(curve):
            canvas.axes.fill_between(*zip(*kept), color=style.colour(canvas.series + i), alpha=0.2, linewidth=0)
        else:
            canvas.axes.vlines(*zip(*kept), color=style.INK if self.has_bars else style.colour(canvas.series + i),
                               zorder=3)

    def _look(self, measure: int, curve: int) -> dict[str, Any]:
        name = self.columns[measure]
        if name == "measured_s":
            return style.MEASURED
        if measure == 0 and name != "model_s" and not name.startswith("claim_"):
            return {"linestyle": "solid", "marker": style.marker(curve)}
        others = [one for one in self.columns[1:measure] if one not in ("model_s", "measured_s")]
        return {"linestyle": style.PREDICTED if name == "model_s" else style.dashes(len(others)),
                **({"marker": style.marker(curve), "markerfacecolor": "white"} if measure == 0 else {})}

    def _bar_look(self, colour: Any) -> dict[str, Any]:
        is_formula = self.columns[0] == "model_s"
        return {"facecolor": "white", "edgecolor": colour, "linestyle": "--"} if is_formula else {"facecolor": colour}

    def _draw_measure(self, canvas: Canvas, i: int, measure: int) -> None:
        curve = self.curves[i]
        points = [(self._x_of(i, mark), spread.mean) for mark in curve.marks if (spread := mark.ys[measure])]
        if not points:
            return
        xs, ys = zip(*thinned(points, MAX_MARKERS))
        name = text.label(curve.label if measure == 0 else f"{curve.label} {self.names[measure]}".strip())
        look = {"color": style.colour(canvas.series + i), "label": name, **self._look(measure, i)}
        if self.has_bars and measure == 0:
            canvas.axes.bar(xs, ys, 0.92 * self.each, label=name, **self._bar_look(style.colour(canvas.series + i)))
        elif self.has_line(curve) and len(points) > 1 and look["linestyle"] != "none":
            canvas.axes.plot(xs, ys, **look | ({"marker": ""} if len(points) > MAX_MARKERS_ON_LINE else {}))
        elif "marker" in look:
            canvas.axes.plot(xs, ys, **look | {"linestyle": "none"})
        else:  # a short stroke of its line at each point
            half = self.each / 2 if self.places else 0.02 * ((self.xs[-1] - self.xs[0]) or self.xs[0] or 1)
            factor = max(2, self.xs[-1] / self.xs[0]) ** 0.02 if self.is_x_log else 0
            ends = [(x / factor, x * factor) if factor else (x - half, x + half) for x in xs]
            canvas.axes.hlines(ys, *zip(*ends), zorder=3, **look | ({"color": style.INK} if self.has_bars else {}))

    def _add_keys(self, canvas: Canvas) -> None:
        def key(name: str, curve: int, colour: Any, is_line: bool) -> None:
            if self.has_bars:
                return canvas.box_key(name, **self._bar_look(colour))
            canvas.line_key(name, color=colour, **self._look(0, curve) | ({} if is_line else {"linestyle": "none"}))

        for i, curve in enumerate(self.curves):
            if curve.label:
                key(curve.label, i, style.colour(canvas.series + i), self.has_line(curve))
        for measure in self.drawn if len(self.drawn) > 1 else ():
            if measure == 0:
                key(self.names[0], 0, style.GREY, any(map(self.has_line, self.curves)))
            else:
                canvas.line_key(self.names[measure], **self._look(measure, 0))


def column_chart(table: Table, spec: Spec, rows: Sequence[int], note: str = "") -> Chart:
    """`note` says which rows these are."""
    x, measures = table[spec.x], _measures_of(table, spec)
    for y in spec.y:
        if not any(marks_of(table, [row], x, [table[y]]) for row in rows):
            raise InputError(f"no row has both {spec.x} and a number in {y}")
    series = [table[name] for name in spec.series]
    curves = curves_of(table, marks_of(table, rows, x, [table[y] for y in measures], series), x, series)
    drawing = _Drawing(spec, x, table[spec.y[0]], measures, curves[:MAX_CURVES])
    notes, caption = [note] if note else [], f"Shown: {note}. " * bool(note) + drawing.caption()
    if len(curves) > MAX_CURVES:
        notes.append(f"{MAX_CURVES} of {text.counted(len(curves), 'curve')}")
        caption += f" Only the first {MAX_CURVES} curves are shown; `where` chooses others."
    title = spec.title or f"{scales.title_of(spec.y[0])} against {_in_sentence(scales.title_of(spec.x))}"
    return Chart(spec.name, title, caption.strip(), drawing.draw, spec.width_mm, tuple(notes))
