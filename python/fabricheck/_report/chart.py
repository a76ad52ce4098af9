"""A chart is a figure that is not yet drawn, so that it can be drawn at any width, or on the user's axes."""
import io
import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import matplotlib.figure
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from .. import _encoding
from .._errors import InputError
from . import style, text

COLUMN_MM, PAGE_MM = 85, 170
# Without dates, the same figure gives the same bytes.
METADATA: dict[str, dict[str, None]] = {
    "svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]), "pdf": {"CreationDate": None}, "png": {}}

Point = TypeVar("Point", bound=Sequence[float])


class Figure(matplotlib.figure.Figure):  # type: ignore[misc]
    """A matplotlib figure at its printed size. A notebook shows it."""

    id = ""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        for axes in self.axes:  # the layout starts afresh, or each file would differ a little from the last
            if axes.get_in_layout() and (place := getattr(axes, "get_subplotspec", lambda: None)()):
                axes.set_subplotspec(place)
        with style.styled():
            super().savefig(*arguments, **options)

    def save(self, path: _encoding.FilePath) -> None:
        """Writes an .svg, .pdf or .png file. The same figure always gives the same bytes."""
        file = Path(os.path.expanduser(path))
        if file.suffix[1:].lower() not in METADATA:
            raise InputError(f"the name '{file.name}' must end in .svg, .pdf or .png; `savefig` knows other formats")
        file.write_bytes(self.as_bytes(file.suffix[1:].lower()))

    def as_bytes(self, form: str) -> bytes:
        with io.BytesIO() as file, warnings.catch_warnings():
            if form == "svg":
                warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # the viewer's fonts draw the text
            self.savefig(file, format=form, metadata=METADATA[form])
            return file.getvalue()

    @property
    def svg(self) -> str:
        return self.as_bytes("svg").decode()

    def _repr_svg_(self) -> str:
        return self.svg


class Canvas:
    """The axes that a chart draws on, with their legend. Lengths are in inches."""

    def __init__(self, axes: Any, width: float) -> None:
        self.axes, self.width = axes, width
        self.height = min(max(0.62 * width, 1.7), 2.8)  # without the legend
        self.line_height = 1.25 * float(matplotlib.rcParams["font.size"]) / 72
        self.keys: list[tuple[Any, str]] = []
        self.notes: list[str] = []
        self.names: list[str] = []  # along x
        self.series = 0  # those that earlier charts drew on these axes
        self.values: dict[str, set[float]] = {"x": set(), "y": set()}  # likewise

    def letters_in(self, length: float) -> int:
        return max(1, int(length / (0.45 * self.line_height)))

    def line_key(self, name: str, **look: Any) -> None:
        self.keys.append((Line2D([], [], **{"color": style.INK, **look}), name))

    def marker_key(self, name: str, **look: Any) -> None:
        self.line_key(name, linestyle="none", **look)

    def box_key(self, name: str, **look: Any) -> None:
        self.keys.append((Patch(**look), name))

    def name_rows(self, names: Sequence[str], least_height: float = 0.0) -> None:
        """Row i lies at y = i, from the top down."""
        letters = self.letters_in(0.5 * self.width)
        labels = [text.label(name, letters) for name in text.shortened_apart(names, 3 * letters - 6)]
        self.axes.set_yticks(range(len(labels)), labels)
        self.axes.set_ylim(len(labels) - 0.5, -0.5)
        self.axes.tick_params(axis="y", length=0)
        lines = max(one.count("\n") + 1 for one in labels)
        self.height = 0.55 + len(labels) * max(least_height, (lines + 0.25) * self.line_height)

    def note_rows(self, notes: Sequence[str]) -> None:
        """Writes these at the right of the rows."""
        right = self.axes.secondary_yaxis("right")
        right.set_yticks(range(len(notes)), [text.label(note) for note in notes])
        right.tick_params(length=0)
        right.spines["right"].set_visible(False)

    def add_legend(self, owner: Any, **place: Any) -> Any:
        letters = self.letters_in(self.width - 0.1)
        names = text.shortened_apart([name for _, name in self.keys], 120)
        heights = range(1, len(names) + 1) if place else ()  # the fewest lines with which the columns fit side by side
        columns = next((-(-len(names) // lines) for lines in heights if letters >= sum(
            max(map(len, names[first:first + lines + 1])) + 6 for first in range(0, len(names), lines))), 1)
        # A legend drops a name that begins with an underscore, so the names are put in afterwards.
        legend = owner.legend([handle for handle, _ in self.keys] or [Line2D([], [], visible=False)],
                              [" "] * max(1, len(names)), ncol=columns,
                              title=text.label(text.shortened("; ".join(self.notes), 300), letters) or None, **place)
        for shown, name in zip(legend.get_texts(), names):
            shown.set_text(text.label(name, letters - 7))
        return legend


@dataclass
class Chart:
    id: str
    title: str
    caption: str
    draw: Callable[[Canvas], None]
    width_mm: float | None = None  # if the user gave one
    notes: tuple[str, ...] = ()  # what a reader of the figure alone must know, such as a value that is held

    def figure(self, default_mm: float = COLUMN_MM) -> Figure:
        with style.styled(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # saving tells, if it matters
            width = (self.width_mm or default_mm) / 25.4
            figure = Figure(figsize=(width, width), layout="constrained")
            figure.id = self.id
            canvas = self._drawn_on(Canvas(figure.add_subplot(), width))
            room = 0.0
            if canvas.keys:
                legend = canvas.add_legend(figure, loc="upper center", borderaxespad=0.2)
                room = legend.get_window_extent(FigureCanvasAgg(figure).get_renderer()).height / figure.dpi + 0.05
            elif canvas.notes:
                note = text.label(text.shortened("; ".join(canvas.notes), 300), canvas.letters_in(width - 0.1))
                canvas.height += (note.count("\n") + 1.5) * canvas.line_height
                figure.suptitle(note, fontsize="medium")
            figure.set_size_inches(width, canvas.height + room)
            figure.get_layout_engine().set(rect=(0, 0, 1, canvas.height / (canvas.height + room)))
        return figure

    def draw_on(self, axes: Any) -> None:
        with style.styled(is_own_figure=False):
            if not axes.has_data() or not hasattr(axes, "_fabricheck_canvas"):
                axes._fabricheck_canvas = Canvas(axes, axes.bbox.width / axes.figure.dpi + 0.7)
            canvas = self._drawn_on(axes._fabricheck_canvas)
            if canvas.keys or canvas.notes:
                canvas.add_legend(axes)

    def _drawn_on(self, canvas: Canvas) -> Canvas:
        canvas.notes += [note for note in self.notes if note not in canvas.notes]
        self.draw(canvas)
        return canvas


def thinned(points: Sequence[Point], most: int = 600) -> Sequence[Point]:
    """Of each run of neighbouring points, the lowest and the highest."""
    if len(points) <= most:
        return points
    run = -(-2 * len(points) // most)
    kept = {choose(range(first, min(first + run, len(points))), key=lambda i: points[i][1])
            for first in range(0, len(points), run) for choose in (min, max)}
    return [points[i] for i in sorted({0, *kept, len(points) - 1})]


def tip(words: str) -> str:
    """A link that the page turns into the text under the pointer."""
    return "#tip:" + text.printable(text.shortened(words, 200)).replace("\n", " ")
