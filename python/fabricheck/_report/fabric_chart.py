"""The fabric with its links coloured by their sharing: a tree in tiers, and any other on a circle."""
import math
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import matplotlib
from matplotlib import cm, colors, ticker
from matplotlib.collections import PathCollection
from matplotlib.path import Path

from .._errors import InputError
from . import style, text
from .chart import Canvas, Chart, tip
from .table import Row, number, row_label

Place = tuple[float, float]

TIERS = ("endpoint", "leaf", "spine", "core")
MAX_NODES, MAX_LINES, MAX_TIPS, MAX_LABELS = 400, 2800, 300, 8
BOX = {"boxstyle": "round,pad=0.15", "facecolor": "white", "linewidth": 0.5}


def _place_in_tiers(canvas: Canvas, nodes: Sequence[Row]) -> list[Place]:
    tiers = [tier for tier in TIERS if any(node["tier"] == tier for node in nodes)]
    heights = [0.0 if tier == "endpoint" else 0.45 + i - (tiers[0] == "endpoint") for i, tier in enumerate(tiers)]
    places: dict[int, Place] = {}
    names = []
    for tier, height in zip(tiers, heights):
        own = [i for i, node in enumerate(nodes) if node["tier"] == tier]
        places |= {i: ((n + 0.5) / len(own), height) for n, i in enumerate(own)}
        names.append(f"{tier}\n× {sum(int(nodes[i]['count']) for i in own):,}")
    canvas.axes.set_yticks(heights, names)
    canvas.axes.set(xlim=(-0.01, 1.01), ylim=(heights[0] - 0.12, heights[-1] + 0.12))
    canvas.height = max(1.5, 0.4 + (heights[-1] - heights[0]) * min(1.3, 0.3 * canvas.width))
    return [places[i] for i in range(len(nodes))]


def _place_on_circle(canvas: Canvas, nodes: Sequence[Row]) -> list[Place]:
    """There is a gap of one place between groups of several nodes."""
    groups = [(name, len(list(own))) for name, own in groupby(node.get("group") for node in nodes)]
    gap = int(1 < len(groups) < len(nodes))
    canvas.height = min(canvas.width - 0.6, 4.5)

    def at(place: float, radius: float) -> Place:
        angle = 2 * math.pi * place / (len(nodes) + gap * len(groups))
        return radius * math.sin(angle), radius * math.cos(angle)

    places: list[Place] = []
    stride = -(-len(groups) // max(4, canvas.letters_in(2 * canvas.height) // (2 + max(len(str(g[0]))
                                                                                       for g in groups))))
    for i, (name, count) in enumerate(groups):
        first = len(places) + gap * i
        places += [at(first + n, 1) for n in range(count)]
        if name and i % stride == 0:
            x, y = at(first + (count - 1) / 2, 1.14)
            canvas.axes.text(1.04 * x, y, text.label(text.shortened(str(name), 12)), ha="center", va="center",
                             color=style.GREY, fontsize="small")
    canvas.axes.set(xlim=(-1.32, 1.32), ylim=(-1.22, 1.22), yticks=[], aspect="equal")
    return places


def _curve(start: Place, end: Place, is_circle: bool) -> Any:
    """Chords bow inwards, or those between neighbours would hide each other. So do the links within a tier."""
    x, y = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
    if is_circle:
        kept = 1 - min(0.6, 0.06 + math.dist(start, end) / 2)
        x, y = kept * x, kept * y
    elif start[1] == end[1]:
        y -= abs(end[0] - start[0]) / 2
    return Path([start, (x, y), end], [Path.MOVETO, Path.CURVE3, Path.CURVE3])


def _along(curve: Any, t: float) -> Place:
    start, control, end = curve.vertices
    x, y = (1 - t) ** 2 * start + 2 * t * (1 - t) * control + t**2 * end
    return x, y


class _LoadMap:
    """An item of `link_loads`. One that an earlier release stored has only the mean load."""

    def __init__(self, loads: Row) -> None:
        self.nodes, self.blamed = loads["nodes"], loads.get("blamed") or {}
        if len(self.nodes) > MAX_NODES:
            raise InputError(f"`link_loads` has more than {MAX_NODES} nodes")
        if any(not 0 <= edge[end] < len(self.nodes) for edge in loads["edges"] for end in ("from", "to")):
            raise InputError("an edge of `link_loads` ends at no node")
        self.has_flows = all("peak_flows" in edge for edge in loads["edges"])
        self.blamed_edge = None if self.blamed.get("edge") is None else loads["edges"][self.blamed["edge"]]
        # The busiest come last, to lie on top.
        self.edges = sorted(loads["edges"], key=lambda edge: (edge is self.blamed_edge, edge.get("dead", 0) > 0,
                                                              self.value(edge), edge["load"]))[-MAX_LINES:]
        self.is_circle = any(node["tier"] not in TIERS for node in self.nodes)

    def value(self, edge: Row) -> float:
        return (number(edge, "peak_flows") if self.has_flows else 100 * edge["load"]) or 0

    def tip(self, edge: Row) -> str:
        start, end = (self.nodes[edge[name]]["name"] for name in ("from", "to"))
        return tip(f"{f'within {start}' if edge['from'] == edge['to'] else f'{start} – {end}'}: "
                   + f"{text.counted(int(self.value(edge)), 'flow')} at once, " * self.has_flows
                   + f"load {100 * edge['load']:.3g}%, {_alive(edge)} cables alive")

    def draw(self, canvas: Canvas) -> None:
        places = (_place_on_circle if self.is_circle else _place_in_tiers)(canvas, self.nodes)
        canvas.axes.set(frame_on=False, xticks=[])
        canvas.axes.tick_params(length=0)
        shades = self._add_colour_bar(canvas)
        colours = [shades.to_rgba(value) if (value := self.value(edge)) else style.FAINT for edge in self.edges]
        curves = [_curve(places[edge["from"]], places[edge["to"]], self.is_circle) for edge in self.edges]
        self._draw_lines(canvas, curves, colours)
        self._draw_nodes(canvas, places, colours)
        self._mark_faults(canvas, curves)
        if self.blamed_edge is not None:
            self._mark_blamed(canvas, curves[-1], colours[-1])
        elif self.blamed:
            canvas.notes.append(f"the explanation names {self.blamed['link']}, a scale-up link")
        if not all(map(self.value, self.edges)):
            canvas.line_key("idle", color=style.FAINT)

    def _add_colour_bar(self, canvas: Canvas) -> Any:
        top = max(2, *map(self.value, self.edges))
        viridis = matplotlib.colormaps["viridis_r"]
        steps = int(min(top, 64)) if self.has_flows else 64
        shades = cm.ScalarMappable(colors.Normalize(0.5, top + 0.5) if self.has_flows else colors.Normalize(0, 100),
                                   colors.ListedColormap([viridis(0.2 + 0.8 * i / (steps - 1)) for i in range(steps)]))
        bar = canvas.axes.figure.colorbar(shades, cax=canvas.axes.inset_axes([1.02, 0.1, 0.03, 0.8]),
                                          ticks=ticker.MaxNLocator(5, integer=True),
                                          label="Most flows on a link" if self.has_flows else "Link load (%)")
        bar.solids.set(rasterized=False, edgecolor="face")
        return shades

    def _draw_lines(self, canvas: Canvas, curves: Sequence[Any], colours: Sequence[Any]) -> None:
        """Lines are thinner where there are many between two tiers."""
        drawn = [i for i, edge in enumerate(self.edges) if edge["from"] != edge["to"]]
        layers = {i: 0 if self.is_circle else curves[i].vertices[0][1] + curves[i].vertices[2][1] for i in drawn}
        crowds = Counter(layers.values())
        dead = {i for i in drawn if self.edges[i].get("dead", 0) >= self.edges[i]["cables"]}
        lines = PathCollection(
            [curves[i] for i in drawn], facecolors="none",
            edgecolors=[style.RED if i in dead else colours[i] for i in drawn],
            linewidths=[min(1.5, max(0.3, 1.6 * canvas.width / crowds[layers[i]] ** 0.5)) for i in drawn],
            label="links",
            linestyles=["dashed" if i in dead else "solid" for i in drawn] or "solid", zorder=1,
            urls=[self.tip(self.edges[i]) if len(self.edges) - i <= MAX_TIPS else None for i in drawn] or None)
        canvas.axes.add_collection(lines, autolim=False)
        if dead:
            canvas.line_key("all cables dead", color=style.RED, linestyle="dashed")

    def _draw_nodes(self, canvas: Canvas, places: Sequence[Place], colours: Sequence[Any]) -> None:
        across = len(places) / 2.5 if self.is_circle else max(Counter(y for _, y in places).values())
        side = min(6, 45 * (canvas.width - 1.2) / across)  # points
        if frames := [i for i, edge in enumerate(self.edges) if edge["from"] == edge["to"]]:
            canvas.axes.scatter(*zip(*(places[self.edges[i]["from"]] for i in frames)), (1.6 * side) ** 2, marker="s",
                                color=[colours[i] for i in frames], linewidths=0, zorder=2, label="frames",
                                urls=[self.tip(self.edges[i]) for i in frames])
        for shape, is_endpoint in ("s", False), ("o", True):
            if own := [(place, node) for place, node in zip(places, self.nodes)
                       if (node["tier"] == "endpoint") == is_endpoint]:
                canvas.axes.scatter(*zip(*(place for place, _ in own)), side**2, marker=shape, edgecolors=style.INK,
                                    facecolors=[style.INK if node["count"] > 1 else "white" for _, node in own],
                                    linewidths=0.5, zorder=3, urls=[tip(str(node["name"])) for _, node in own])

    def _mark_faults(self, canvas: Canvas, curves: Sequence[Any]) -> None:
        partly = [(edge, _along(curve, 0.3)) for edge, curve in zip(self.edges, curves) if edge.get("dead", 0) > 0 and
                  (edge["dead"] < edge["cables"] or edge["from"] == edge["to"])]
        if not partly:
            return
        look = {"marker": "x", "color": style.RED, "markersize": 4}
        canvas.axes.plot(*zip(*(place for _, place in partly)), linestyle="none", zorder=4, **look)
        canvas.marker_key("some cables dead", **look)
        written: list[Place] = []
        reach = (1.6 if self.is_circle else 0.6) / canvas.width
        for edge, place in sorted(partly, key=lambda pair: -float(pair[0]["dead"] / pair[0]["cables"])):
            if len(written) < MAX_LABELS and all(math.dist(place, other) > 1.5 * reach for other in written):
                written.append(place)
                canvas.axes.annotate(f"{_alive(edge)} alive", place, (0, 5), textcoords="offset points", ha="center",
                                     fontsize="small", color=style.RED, bbox=BOX | {"edgecolor": style.RED}, zorder=5)

    def _mark_blamed(self, canvas: Canvas, curve: Any, colour: Any) -> None:
        edge = self.edges[-1]
        place = tuple(curve.vertices[0]) if edge["from"] == edge["to"] else _along(curve, 0.6)
        if edge["from"] != edge["to"]:
            canvas.axes.add_collection(PathCollection([curve] * 3, facecolors="none", linewidths=[4, 2.6, 1.6],
                                                      zorder=2,
                                                      edgecolors=[style.INK, "white", colour]), autolim=False)
        is_left = place[0] < (0 if self.is_circle else 0.5)
        canvas.axes.annotate(text.label(text.shortened(str(self.blamed["link"]), 28)), place,
                             (14 if is_left else -14, 8),
                             textcoords="offset points", ha="left" if is_left else "right", bbox=BOX, zorder=6,
                             arrowprops={"arrowstyle": "-|>", "color": style.INK, "linewidth": 0.8}, in_layout=False)
        canvas.marker_key("the link that the explanation names", marker=">")


def _alive(edge: Row) -> str:
    return f"{edge['cables'] - edge.get('dead', 0):,} of {edge['cables']:,}"


def fabric_chart(loads: Row, place: int) -> Chart:
    load_map = _LoadMap(loads)
    caption = ("A line has the colour of the link with the most flows at once, of those that it stands for."
               if load_map.has_flows else
               "A line has the load of its busiest link: bytes carried, over capacity times the simulated time.")
    caption += " A filled node stands for several."
    if any(edge["from"] == edge["to"] for edge in load_map.edges):
        caption += " A node's frame stands for the links that no line shows: inside it, or to its endpoints."
    if len(loads["edges"]) > MAX_LINES:
        caption += f" These are the {MAX_LINES:,} busiest of {len(loads['edges']):,} lines."
    subject = text.shortened(row_label(loads), 72)
    return Chart(f"fabric-{place}", f"Link load: {subject}", caption, load_map.draw, notes=(subject,))
