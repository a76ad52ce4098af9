"""Gives an axis its scale, ticks and title. The data stay in the units of their column."""
import math
from collections.abc import Callable, Collection, Sequence
from typing import Any

from matplotlib import ticker

from . import text
from .chart import Canvas

TITLES = {"simulated_s": "Simulated time", "model_s": "Predicted time", "measured_s": "Measured time",
          "error": "Error of the formula", "size_bytes": "Message size", "busbw_GBps": "Bus bandwidth (GB/s)",
          "algbw_GBps": "Algorithm bandwidth (GB/s)", "beta_Bps": "Beta in B/s", "mean_s": "Mean time",
          "median_s": "Median time", "p95_s": "95th percentile of the time", "workload.traffic.load": "Offered load",
          "fct_mean_s": "Mean completion time", "fct_p50_s": "Median completion time",
          "fct_p99_s": "99th percentile of the completion time"}
UNITS: dict[str, list[tuple[float, str]]] = {
    "time": [(1e-9, "ns"), (1e-6, "µs"), (1e-3, "ms"), (1, "s")],
    "power": [(1, "W"), (1e3, "kW"), (1e6, "MW")],
    "size": [(1, "B"), (2**10, "KiB"), (2**20, "MiB"), (2**30, "GiB")],
    "speed": [(1, "Gb/s")],
    "FLOP/s": [(1, "FLOP/s"), (1e9, "GFLOP/s"), (1e12, "TFLOP/s"), (1e15, "PFLOP/s")],
    "fraction": [(0.01, "%")],
}
PLAIN_UNITS = [(1, ""), (1e6, "millions"), (1e9, "billions")]


def title_of(column: str) -> str:
    if column in TITLES:
        return TITLES[column]
    name = column.split(".", 1)[-1]
    for unit in ("_s", "_w", "_bytes", "_gbps", "_flops"):
        name = name.removesuffix(unit)
    return (name[:1].upper() + name[1:]).replace("_", " ").replace(".", " ")


def suits_logarithm(unit: str, values: Collection[float], is_x: bool) -> bool:
    return (is_x or unit != "fraction") and 0 < min(values) * (8 if is_x and unit != "fraction" else 30) <= max(values)


class _InUnit(ticker.MaxNLocator):  # type: ignore[misc]
    """Ticks that are round in a unit of this size."""

    def __init__(self, size: float) -> None:
        super().__init__(nbins="auto", steps=[1, 2, 5, 10])
        self._size = size

    def tick_values(self, low: float, high: float) -> Any:
        return super().tick_values(low / self._size, high / self._size) * self._size


def _tick_text(value: float) -> str:
    value = float(f"{value:.10g}")
    return (f"{value:,.0f}" if 1000 <= abs(value) < 1e15 and value == round(value) else f"{value + 0:.10g}").replace(
        "-", "−", value < 0)


def _spaced(values: Sequence[float], write: Callable[[float], str], is_log: bool, letters: int) -> list[float]:
    """Leaves out each tick whose label would touch the one before it."""
    places = [math.log(value) if is_log else value for value in values]
    per_letter = (places[-1] - places[0]) * 1.1 / letters
    kept = [0]
    for i in range(1, len(values)):
        if places[i] - places[kept[-1]] >= per_letter * (len(write(values[i])) + len(write(values[kept[-1]])) + 3) / 2:
            kept.append(i)
    return [values[i] for i in kept]


def _logarithmic_ticks(unit: str, low: float, high: float, room: int) -> list[float]:
    """At most `room` of them, and at least two."""
    base, strides = (2.0, (1, 2, 5, 10, 20, 50, 100)) if unit == "size" else (10.0, (1, 2, 3, 6, 12, 24, 48))
    powers = range(math.floor(math.log(low, base)), math.ceil(math.log(high, base)) + 1)
    choices = [[step * base**n for n in powers for step in steps] for steps in ((1, 2, 5), (1, 3)) if unit != "size"]
    choices += [[base**n for n in powers if n % stride == 0] for stride in strides]
    within = ([tick for tick in ticks if low / 1.15 <= tick <= high * 1.15] for ticks in choices)
    return next((ticks for ticks in within if 2 <= len(ticks) <= room), [low, high])


def numeric_axis(canvas: Canvas, which: str, title: str, unit: str, values: Collection[float], *, is_log: bool = False,
                 ticks_at_values: bool = False, own_title: str = "", share: float = 1) -> None:
    """Sets up the x or the y axis, once these values have been drawn. It has about this share of the figure's width."""
    axis = getattr(canvas.axes, f"{which}axis")
    values = canvas.values[which] = {*canvas.values[which], *values}
    is_log = is_log or axis.get_scale() == "log"
    values = [value for value in values if value > 0 or not is_log] or [1]
    low, high = min(values), max(values)
    units = UNITS.get(unit, PLAIN_UNITS)
    size, name = next((each for each in reversed(units) if (low if is_log else max(high, -low)) >= 2 * each[0]),
                      units[0])
    letters = canvas.letters_in(share * (canvas.width - 0.7))
    ticks_at_values = ticks_at_values and len(values) <= 12 and all(
        len(_tick_text(value / size)) <= 6 or value == round(value) for value in values)
    has_own_units = (is_log and unit == "time") or (unit == "size" and (is_log or ticks_at_values))

    def write(value: float) -> str:
        return text.in_unit(value, unit) if has_own_units else _tick_text(value / size)

    if is_log:
        getattr(canvas.axes, f"set_{which}scale")("log")
        axis.set_minor_locator(ticker.NullLocator())
    if ticks_at_values:
        axis.set_major_locator(ticker.FixedLocator(_spaced(sorted(values), write, is_log, letters)))
    elif is_log:
        room = max(3, letters // 8) if which == "x" else 8
        axis.set_major_locator(ticker.FixedLocator(_logarithmic_ticks(unit, low, high, room)))
    else:
        axis.set_major_locator(_InUnit(size))
    axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: write(value)))
    axis.grid(True)
    set_title(canvas, which, own_title or (title if has_own_units or not name else f"{title} ({name})"))


def named_axis(canvas: Canvas, title: str, names: Sequence[str]) -> None:
    """Name i lies at x = i. Names that have no room to be wrapped stand upright."""
    stride = -(-len(names) // max(2, int((canvas.width - 0.7) / canvas.line_height)))
    shown = text.shortened_apart(names, 72)[::stride]
    letters = canvas.letters_in((canvas.width - 0.7) / len(shown)) - 1
    is_upright = letters < min(9, max(map(len, shown)))
    labels = [text.label(name, letters) for name in shown]
    if is_upright:
        labels = [text.label(name) for name in text.shortened_apart(names, 28)[::stride]]
        canvas.height += max(map(len, labels)) / canvas.letters_in(1)
    canvas.height += max(one.count("\n") for one in labels) * canvas.line_height
    canvas.axes.set_xticks(range(0, len(names), stride), labels, rotation=90 if is_upright else 0)
    canvas.axes.set_xlim(-0.6, len(names) - 0.4)
    set_title(canvas, "x", title)
    canvas.names = list(names)


def set_title(canvas: Canvas, which: str, title: str) -> None:
    letters = canvas.letters_in(canvas.width - 0.7 if which == "x" else canvas.height - 0.2)
    getattr(canvas.axes, f"set_{which}label")(text.label(text.shortened(title, 3 * letters), letters))
