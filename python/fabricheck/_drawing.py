"""The page and the figures of an answer. The program reads the results, and this process draws them."""
from __future__ import annotations

import html
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._encoding import Settings, set_options
from ._process import execute

if TYPE_CHECKING:
    from ._report.chart import Figure
    from ._report.report import Report


def load_report(source: Path | Mapping[str, Any], settings: Settings, quiet: bool) -> Report:
    """Of a sweep's folder or an answer's JSON. The settings may replace the experiment's `figures`."""
    from ._report.report import Report  # here, so that the command and `import fabricheck` start quickly

    name, stdin = (str(source), "") if isinstance(source, Path) else ("-", json.dumps(source))
    data = execute(["report", name, *set_options(settings), "--data"], stdin, quiet=quiet).checked().output
    return Report(data.rstrip("\n").split("\n"))


class Figures(Mapping[str, "Figure"]):
    """Each is drawn when it is first asked for."""

    def __init__(self, report: Report) -> None:
        self._charts = {chart.id: chart for chart in report.charts}
        self._drawn: dict[str, Figure] = {}

    def __getitem__(self, key: str) -> Figure:
        if key not in self._charts:
            raise KeyError(f"the report has no figure {key}; it has {', '.join(self) or 'none'}")
        if key not in self._drawn:
            self._drawn[key] = self._charts[key].figure()
        return self._drawn[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._charts)

    def __len__(self) -> int:
        return len(self._charts)

    def __repr__(self) -> str:
        return f"<figures: {', '.join(self)}>"


def as_frame(page: str) -> str:
    """The page in a frame of its own, so that its styles, ids and script stay out of the notebook."""
    return (f'<iframe title="fabricheck report" srcdoc="{html.escape(page)}" sandbox="allow-scripts allow-downloads" '
            'style="width: 100%; height: 640px; border: 0; resize: vertical"></iframe>')
