"""What the commands return: the program's JSON, as tables, sentences and figures."""
from __future__ import annotations

import html
import json
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._display import Display
from ._drawing import Figures, as_frame, load_report
from ._encoding import FilePath, Settings
from ._errors import InputError
from ._logs import Logs
from ._process import Outcome
from ._tables import claims_by_row, parts_by_point, parts_by_source, table

if TYPE_CHECKING:
    from pandas import DataFrame

    from ._report.chart import Figure
    from ._report.report import Report

# What `print` shows of a result row, after any axes of a sweep.
MAIN_COLUMNS = ("status", "algorithm", "size_bytes", "model_s", "flow_s", "simulated_s", "bound_s", "measured_s",
                "busbw_GBps",
                "throughput", "verdict")


class Answer:
    """The answer of `size`, `build` or `run`, and the base of the others. A notebook shows its report."""

    json: dict[str, Any]
    """All that the program wrote."""
    passed: bool
    """False if a verdict is `mismatch`, a claim fails, or no design of a search passes."""
    findings: list[str]
    """The program's remarks on the result."""
    notes: list[str]
    """Its remarks on the input and the work, such as a key that does not apply."""

    def __init__(self, command: str, outcome: Outcome, quiet: bool, logs: Logs | None = None) -> None:
        self._command = command
        self._logs = logs
        self._quiet = quiet
        self.json = json.loads(outcome.output)
        self.passed = outcome.status == 0
        self.findings = self.json.get("findings", self.json.get("warnings", []))
        self.notes = outcome.notes

    @cached_property
    def results(self) -> DataFrame:
        """The main table: predictions, the audit, result rows, designs or fitted sizes, as the command gives."""
        return table(self._rows())

    @cached_property
    def parts(self) -> DataFrame:
        """Switches, links, optics, power and cost, with a row for each source or for each point of a sweep."""
        return self._parts()

    @cached_property
    def claims(self) -> DataFrame:
        """The experiment's own formulas beside the program's figures."""
        return table(self.json["claims"]) if "claims" in self.json else claims_by_row(self._point_rows())

    @cached_property
    def links(self) -> DataFrame:
        """Of `run`: a row for each link that was used. Unless the run wrote them to a file, it is replayed for this."""
        return self._log("links")

    @cached_property
    def flows(self) -> DataFrame:
        """Of `run`: a row for each flow. Unless the run wrote them to a file, it is replayed for this."""
        return self._log("flows")

    @property
    def explanations(self) -> list[str]:
        """Why a replay differs from its prediction, and which algorithm is fastest."""
        return [*self.json.get("explanations", []), *self.json.get("ranking", [])]

    @cached_property
    def figures(self) -> Mapping[str, Figure]:
        """The report's figures by their ids, in the order of the page."""
        return Figures(self._report)

    def plot(self, x: str, y: str | Sequence[str], *, ax: Any = None, **keys: object) -> Any:
        """Draws columns of the results or of a sweep's summary, and replays nothing.

        It returns a new matplotlib figure, or else the axes `ax` that it drew on. The keys are those of an item of the
        experiment's `figures`, such as `series`, `where` and `width`.
        """
        if ax is not None and keys.get("width") is not None:
            raise InputError("`width` is that of a new figure, so it cannot be given with `ax`")
        report = self._load_report({"figures": [{"x": x, "y": y, **keys}]})
        chart = report.own_chart(report.specs[0])
        if ax is None:
            return chart.figure()
        chart.draw_on(ax)
        return ax

    def save_report(self, path: FilePath) -> None:
        """Writes the report, which is one HTML file that works offline."""
        Path(path).expanduser().write_text(self._page, encoding="utf-8")

    def __repr__(self) -> str:
        name = self.json.get("name") or self.json.get("experiment", {}).get("name")
        subject = f"{self._command} of {name}" if name else self._command
        return f"<fabricheck {subject}: {self._in_short()}, {'passed' if self.passed else 'not passed'}>"

    def __str__(self) -> str:
        names = list(self.results.columns)
        if "model_s" in names:
            axes = names[:names.index("status")] if "status" in names else []
            names = [*axes, *(name for name in MAIN_COLUMNS if name in names)]
        shown = self.results[[name for name in names if name != "reason"]].dropna(axis="columns", how="all")
        shown = shown.fillna({name: "" for name in shown.select_dtypes(exclude="number")})
        return f"{self!r}\n" + str(shown.to_string(
            index=False, max_rows=60, na_rep="",
            float_format=lambda value: f"{value:.{4 if abs(value) < 1e4 else 12}g}"))

    def __getstate__(self) -> dict[str, Any]:
        """Charts cannot be pickled, and are made again when they are needed."""
        return {name: value for name, value in vars(self).items() if name not in ("_report", "figures")}

    def _repr_html_(self) -> str:
        if self._has_report():
            return as_frame(self._page)
        return f"<p>{html.escape(repr(self))}</p>{self.results.to_html(max_rows=60)}"

    def _point_rows(self) -> list[dict[str, Any]]:
        """The rows that belong to points of a sweep."""
        return list(self.json.get("points", []))

    def _rows(self) -> list[dict[str, Any]]:
        if "audit" in self.json:
            return [{"counts_verdict": self.json["counts_verdict"], **self.json["audit"]}]
        return list(self.json.get("results") or self.json.get("predictions") or self._point_rows())

    def _parts(self) -> DataFrame:
        return parts_by_point(self._point_rows()) if "points" in self.json else parts_by_source(self.json)

    def _in_short(self) -> str:
        return _counted(len(self._rows()), "row")

    def _has_report(self) -> bool:
        return "experiment" in self.json

    def _reported(self) -> Path | Mapping[str, Any]:
        return self.json

    def _log(self, kind: str) -> DataFrame:
        if self._logs is None:
            raise InputError(f"only `run` has {kind}, and this is the answer of `{self._command}`")
        return self._logs.table(kind, self.json)

    def _load_report(self, settings: Settings) -> Report:
        if not self._has_report():
            raise InputError("a calibration has no report and no figures; its table is `results`")
        return load_report(self._reported(), settings, self._quiet)

    @cached_property
    def _report(self) -> Report:
        report = self._load_report({})
        report.choose_charts()
        if report.errors:
            raise InputError("\n".join(report.errors))
        for note in report.notes:
            Display(self._quiet).note(note)
        return report

    @cached_property
    def _page(self) -> str:
        from ._report.page import page_of

        return page_of(self._report)


class Sweep(Answer):
    """The answer of `sweep` or `collect`. A point that fails is a row of `results`, and does not change `passed`."""

    folder: Path
    """Where the sweep is kept. A temporary folder is removed with this object."""

    def __init__(self, outcome: Outcome, quiet: bool, folder: Path) -> None:
        super().__init__("sweep", outcome, quiet)
        self.folder = folder

    @cached_property
    def summary(self) -> DataFrame:
        """The times pooled over the seeds, with their mean, percentiles and confidence interval."""
        return table(self.json["summary"])

    def _point_rows(self) -> list[dict[str, Any]]:
        return list(self.json["results"])

    def _in_short(self) -> str:
        points = self.json["points"]
        troubles = [f"{points[kind]:,} {kind}" for kind in ("failed", "missing") if points[kind]]
        return ", ".join([_counted(points["total"], "point"), *troubles])

    def _has_report(self) -> bool:
        return True

    def _reported(self) -> Path:
        return self.folder


class Search(Answer):
    """The answer of `search`. `results` has a row for each design, and `parts` its counts by formula."""

    best: dict[str, Any] | None
    """The best design's row, or None if no design passes."""

    def __init__(self, outcome: Outcome, quiet: bool, size: Callable[[], Outcome]) -> None:
        super().__init__("search", outcome, quiet)
        self.best = self.json["best"]
        self._size = size

    def _rows(self) -> list[dict[str, Any]]:
        return list(self.json["designs"])

    def _parts(self) -> DataFrame:
        outcome = self._size()
        sized = json.loads(outcome.output or outcome.checked().output)
        if sized["experiment"] != self.json["experiment"]:
            raise InputError("the experiment has changed since this search; search again")
        if "points" not in sized:
            return parts_by_source(sized)
        designs = {design["point"] for design in self._rows()}
        return parts_by_point(row for row in sized["points"] if row["point"] in designs)

    def _in_short(self) -> str:
        best = f", the best is point {self.best['point']}" if self.best else ""
        return _counted(len(self._rows()), "design") + best


class Calibration(Answer):
    """The answer of `calibrate`. `results` has a row for each size of the log."""

    def __init__(self, outcome: Outcome, quiet: bool) -> None:
        super().__init__("calibrate", outcome, quiet)

    @property
    def fit(self) -> dict[str, float | None]:
        """`alpha_s` and `beta_Bps`, or the factors of `nccl`."""
        return {name: value for name, value in self.json.items() if name.startswith(("alpha_", "beta_", "factor_"))}

    @property
    def settings(self) -> dict[str, Any]:
        """The fit as keys of an experiment, for `set`. It holds only for the algorithm that was fitted."""
        if "alpha_s" not in self.fit:
            return {name.replace("factor_", "nccl.factors."): value for name, value in self.fit.items()}
        beta = {"model.beta": f"{self.fit['beta_Bps']}B/s"} if self.fit["beta_Bps"] else {}
        return {"model.alpha": f"{self.fit['alpha_s']}s", **beta}

    def _rows(self) -> list[dict[str, Any]]:
        return list(self.json["points"])

    def _point_rows(self) -> list[dict[str, Any]]:
        return []

    def _parts(self) -> DataFrame:
        return table([])

    def _in_short(self) -> str:
        return ", ".join(f"{name} {value:.4g}" for name, value in self.fit.items() if value is not None)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
