"""A sweep's spread over its seeds, and its fastest algorithms."""
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from . import scales, style, text
from .chart import Canvas, Chart, tip
from .table import EMPTY, Row, Table, label_of

MAX_SETTINGS, MAX_SIZES, MAX_RANK_COUNTS = 24, 32, 20
TIE = 1e-6  # times that differ by less are equal


def seed_charts(table: Table) -> Iterator[Chart]:
    def percent(row: int, name: str) -> float:
        return float(100 * (table.rows[row][name] / table.rows[row]["mean_s"] - 1))

    settings = {setting: row for row, setting in enumerate(table.settings)}.values()
    spread = [row for row in settings if table.rows[row]["least_s"] < table.rows[row]["most_s"]]
    if not spread or not any(axis.is_seed for axis in table.axes.values()):
        return
    shown = sorted(spread, key=lambda row: percent(row, "least_s") - percent(row, "most_s"))[:MAX_SETTINGS]
    named = [column for column in table.dimensions if any(column.cells[row] != EMPTY for row in shown)]
    # What all the rows share is said once, so that their labels stay short.
    varying = [column for column in named if len({column.cells[row] for row in shown}) > 1] or [table["algorithm"]]
    shared = label_of([column for column in named if column not in varying], shown[0])

    def draw(canvas: Canvas) -> None:
        places = range(len(shown))
        lows, highs = ([percent(row, name) for row in shown] for name in ("least_s", "most_s"))
        canvas.axes.hlines(places, lows, highs, color=style.SKY, linewidth=5, label="fastest to slowest")
        canvas.box_key("fastest to slowest", color=style.SKY)
        for name, words, shape in ("median_s", "median", "o"), ("p95_s", "95th percentile", "x"):
            canvas.axes.plot([percent(row, name) for row in shown], places, shape, color=style.INK, label=words)
            canvas.marker_key(words, marker=shape)
        canvas.name_rows([", ".join(column.text(column.cells[row]) for column in varying) for row in shown])
        canvas.note_rows([text.seconds(table.rows[row]["mean_s"], 3) for row in shown])
        scales.numeric_axis(canvas, "x", "Time from its mean (%)", "number", lows + highs)

    heading = "rows: " + ", ".join(column.short_name.removesuffix(" bytes") for column in varying)
    widest = f"the widest {len(shown)} of {len(spread):,}" * (len(shown) < len(spread))
    yield Chart("seeds", "Spread over seeds", "Each row is one setting, with its mean simulated time at the right.",
                draw,
                notes=tuple(filter(None, (shared, heading, widest))))


def _evenly_chosen(values: set[int], most: int) -> list[int]:
    ordered = sorted(values)
    return ordered if len(ordered) <= most else [ordered[i * (len(ordered) - 1) // (most - 1)] for i in range(most)]


def _contests(table: Table, failed: Sequence[Row], collective: str) -> dict[tuple[int, int], list[set[str]]]:
    """The winners of each comparison, by ranks and size.

    Algorithms meet only where all else is equal, the seed too. Where one of them failed there is no winner, since it
    might have been the fastest.
    """
    def conditions(row: Row) -> object:
        return tuple(axis.cell(row["point"]) for name, axis in table.axes.items() if name != "job.algorithms")

    undecided = {(conditions(row), row.get("size_bytes")) for row in failed}
    times: dict[tuple[int, int, object], dict[str, float]] = defaultdict(dict)
    for row in table.rows:
        own, size = conditions(row), row.get("size_bytes")
        if row["simulated_s"] is None:
            continue
        if (row.get("collective") or "") == collective and not {(own, size), (own, None)} & undecided:
            times[row["ranks"], size or 0, own][row["algorithm"]] = row["simulated_s"]
    contests = defaultdict(list)
    for (ranks, size, _), entrants in times.items():
        if len(entrants) > 1:
            least = min(entrants.values())
            contests[ranks, size].append({name for name, time in entrants.items() if time <= least * (1 + TIE)})
    return contests


def _winner_chart(table: Table, contests: dict[tuple[int, int], list[set[str]]], collective: str) -> Chart:
    all_ranks, all_sizes = ({key[i] for key in contests} for i in (0, 1))
    ranks, sizes = _evenly_chosen(all_ranks, MAX_RANK_COUNTS), _evenly_chosen(all_sizes, MAX_SIZES)
    algorithms = list(dict.fromkeys(row["algorithm"] for row in table.rows))

    def draw(canvas: Canvas) -> None:
        cells = defaultdict(list)  # by winner
        for y, x in ((y, x) for y in range(len(ranks)) for x in range(len(sizes)) if (ranks[y], sizes[x]) in contests):
            own = contests[ranks[y], sizes[x]]
            wins = Counter(name for winners in own for name in winners)
            most = max(wins.values())
            names = sorted(name for name in wins if wins[name] == most)
            words = f"{ranks[y]:,} ranks, {text.size(sizes[x])}: {' and '.join(names)} in {most} of {len(own)}"
            cells[algorithms.index(names[0]) if len(names) == 1 else -1].append((x, y, most == len(own), words))
        for winner, own_cells in sorted(cells.items()):
            xs, ys, always, tips = zip(*own_cells)
            name, colour = (algorithms[winner], style.colour(winner)) if winner >= 0 else ("no single winner",
                                                                                           style.FAINT)
            bars = canvas.axes.bar(xs, 0.94, 0.94, [y - 0.47 for y in ys], color=colour, label=text.label(name))
            for bar, words in zip(bars, tips):
                bar.set_url(tip(words))
            canvas.line_key(name, color=colour, linewidth=8, solid_capstyle="butt", markerfacecolor="white",
                            markeredgecolor="white", marker=style.marker(winner) if winner >= 0 else "")
            if winner >= 0:
                canvas.axes.scatter(xs, ys, 14, marker=style.marker(winner), edgecolors="white", linewidths=0.7,
                                    facecolors=["white" if each else "none" for each in always])
        canvas.marker_key("always fastest", marker="o")
        canvas.marker_key("most often fastest", marker="o", markerfacecolor="white")
        canvas.name_rows([f"{count:,}" for count in ranks], least_height=max(0.16, 1.0 / len(ranks)))
        canvas.axes.invert_yaxis()
        scales.set_title(canvas, "y", "Ranks")
        scales.named_axis(canvas, "Message size", list(map(text.size, sizes)))

    caption = ("The algorithm that is most often fastest in simulation, over the seeds and the other axes. Its marker "
               "is "
               "filled if it always is, by however little. Grey cells have equal times, or equally many wins.")
    if len(ranks) < len(all_ranks) or len(sizes) < len(all_sizes):
        caption += " Ranks and sizes are sampled evenly."
    return Chart(text.file_name(f"winner-{collective}"), f"Fastest algorithm: {collective}", caption, draw)


def winner_charts(table: Table, failed: Sequence[Row]) -> Iterator[Chart]:
    for collective in dict.fromkeys(row.get("collective") or "" for row in table.rows):
        if contests := _contests(table, failed, collective):
            chart = _winner_chart(table, contests, collective)
            chart.caption += " Comparisons in which an algorithm failed are left out." * bool(failed)
            yield chart
