"""A report as one page of HTML that fetches nothing. It opens with what was simulated, the results and their causes."""
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from . import text
from .chart import PAGE_MM, Chart
from .report import Report
from .search_chart import describe
from .size_charts import nccl_choice
from .table import Row, number, unit_of

MAX_FIGURE_BYTES, MAX_ROWS, MAX_ITEMS, MAX_OPEN_ROWS = 3_500_000, 200, 50, 40
RESULT_COLUMNS = {"algorithm": "algorithm", "size_bytes": "size", "model_s": "predicted", "flow_s": "flows",
                  "simulated_s": "simulated", "bound_s": "bound", "throughput": "throughput",
                  "fct_p99_s": "99% within",
                  "ratio": "simulated / predicted", "measured_s": "measured", "measured_error": "against measured",
                  "busbw_GBps": "bus GB/s", "verdict": "verdict", "nccl": "NCCL runs", "nccl_channels": "channels",
                  "fastest_group_s": "fastest group", "port_bound_s": "busiest port", "slices": "slices",
                  "tokens_per_second": "tokens/s", "network_share": "network's share", "busiest_tier": "busiest tier"}


def _cell(row: Row, name: str) -> str:
    value = number(row, name)
    if value is None:
        other = row.get(name)
        return str(other).lower() if isinstance(other, bool) else text.shortened(str(other or ""), 40)
    if unit_of(name) == "fraction":
        return f"{100 * round(value, 9) + 0:.3g}%"
    return text.in_unit(value, unit_of(name))


def _table(heading: str, rows: Sequence[Row], columns: Sequence[str] | dict[str, str], is_open: bool = False) -> Row:
    titles = columns if isinstance(columns, dict) else dict(zip(columns, columns))
    shown = [name for name in titles if any(row.get(name) not in (None, "") for row in rows[:MAX_ROWS])]
    return {"heading": heading, "columns": [titles[name] for name in shown], "total": len(rows),
            "rows": [[_cell(row, name) for name in shown] for row in rows[:MAX_ROWS]],
            "is_open": is_open and len(rows) <= MAX_OPEN_ROWS}


def _list(heading: str, items: Sequence[str]) -> Row:
    return {"heading": heading, "lines": [text.shortened(str(item), 600) for item in items[:MAX_ITEMS]],
            "total": len(items)}


def _in_words(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_in_words(item)}" for key, item in value.items())
    return ", ".join(map(_in_words, value)) if isinstance(value, list) else str(value)


def _facts_of_run(report: Report) -> dict[str, str]:
    result, experiment = report.result, report.result["experiment"]
    fabric, parts = experiment.get("fabric", {}), result.get("graph") or result["closed_form"]
    counts = [f"{parts[name]:,} {noun}" for name, noun in
              (("endpoints", "endpoints"), ("switches", "switches"), ("links", "cables")) if number(parts, name)]
    scale_up = fabric.get("scale_up")
    facts = {"Fabric": f"{fabric.get('kind', 'unknown')}, with {', '.join(counts)}"
                       + (f" at {_in_words(fabric['link_speed'])}" if "link_speed" in fabric else "")
                       + (f". Scale-up links of {scale_up.get('bandwidth')}." if isinstance(scale_up, dict) else
                          ". No scale-up links.")
                       + (f" Counts: {result['counts_verdict']}." if result.get("counts_verdict") else "")}
    if report.is_replayed:
        first, routing = report.rows[0], dict(experiment.get("routing", {}))
        facts["Routing"] = _in_words([routing.pop("policy", "static"), *[routing] * bool(routing)])
        groups = f"{first['job_groups']} groups of " if first.get("job_groups") else ""
        facts["Job"] = (f"{first.get('collective') or first.get('algorithm')} on {groups}{_cell(first, 'ranks')} "
                        "ranks, "
                        f"{first.get('engine')} engine")
        facts |= {name.capitalize(): _in_words(experiment[name]) for name in ("faults", "neighbours")
                  if experiment.get(name)}
    return facts


def _parts_of_run(report: Report) -> dict[str, Any]:
    result = report.result
    rows = [{**row, "nccl": nccl_choice(row), "ratio": f"{time / predicted:.3g} ×" if (
        time := number(row, "simulated_s")) and (predicted := number(row, "model_s")) else None}
        for row in report.rows[:MAX_ROWS]] + report.rows[MAX_ROWS:]
    return {
        "facts": _facts_of_run(report),
        "before": [_table("Results" if report.is_replayed else "Predictions", rows, RESULT_COLUMNS, is_open=True),
                   *(_list(heading, result.get(key, [])) for key, heading in (
                       ("explanations", "Explanations"), ("ranking", "The fastest algorithm"),
                       ("findings", "Findings")))],
        "after": [_table("Each formula fitted to its replays", result.get("fits", []),
                         ["algorithm", "alpha_s", "beta_Bps", "worst_residual", "worst_size_bytes"]),
                  _table("Claims", result.get("claims", []),
                         ["name", "algorithm", "size_bytes", "value", "ours", "error", "holds"])]}


def _parts_of_sweep(report: Report) -> dict[str, Any]:
    result = report.result
    in_part = f" ({result['failed_in_part']:,} only in some rows)" * bool(result["failed_in_part"])
    sweep = (f"{text.counted(result['points'], 'point')}: {result['fine']:,} fine, {result['failed_checks']:,} with a "
             f"failed check, {result['failed']:,} failed{in_part}, {result['missing']:,} missing.")
    if result["failed"] or result["missing"]:
        sweep += " The figures leave out the points and rows that failed or are missing."
    messages = {row["message"]: row["point"] for row in reversed(report.rows) if row.get("message")}
    return {"facts": {"Sweep": sweep, "Axes": ", ".join(axis.name for axis in report.axes) or "none"},
            "before": [_list("Cautions and failed checks", [f"From point {point}: {message}" for message, point in
                                                            sorted(messages.items(), key=lambda pair: int(pair[1]))])],
            "after": [_list("Failed points", [f"Point {row['point']}: {row['failure']}" for row in report.failed])]}


def _parts_of_search(search: Row) -> dict[str, Any]:
    spec, best = search["experiment"]["search"], search["best"]
    constraints = ", subject to " + " and ".join(spec["subject_to"]) if spec.get("subject_to") else ""
    designs = sorted(search["designs"], key=lambda design: (
        not design.get("on_front"), design["objective"] is None, design["objective"] or 0))
    return {"facts": {"Search": f"{text.counted(len(designs), 'design')}, for the least "
                      f"{spec['minimise']}{constraints}.",
                      "Best": f"{describe(best)}, at {text.amount(best['objective'])}." if best else "None passes."},
            "before": [_list("Findings of the search", search.get("findings", []))],
            "after": [_table("Designs, those on the front first", designs,
                             [name for design in designs[:1] for name in design if name != "reason"])]}


def _parts_of_sized_sweep(report: Report) -> dict[str, Any]:
    return {"facts": {"Sweep": f"Its closed forms, in {text.counted(len(report.rows), 'row')}. Nothing was replayed."},
            "before": [], "after": [_table("Points", report.rows, [name for row in report.rows[:1] for name in row])]}


def _inline(chart: Chart) -> str:
    """The SVG without its prologue and the ids that every figure would repeat, and with its tips as titles."""
    svg = chart.figure(PAGE_MM).svg
    svg = re.sub(r'<g id="[\w.]+_\d+"', "<g", svg[svg.index("<svg"):])
    svg = re.sub(r'<a xlink:href="#tip:([^"]*)"[^>]*>', r"<a><title>\1</title>", svg)
    return re.sub(r"\n +", "\n", svg)


def page_of(report: Report) -> str:
    makers = {"run": _parts_of_run, "sweep": _parts_of_sweep, "sized sweep": _parts_of_sized_sweep}
    parts = [_parts_of_search(report.search)] if report.search else []
    parts += [makers[report.kind](report)] if report.kind in makers else []
    facts = {name: fact for part in parts for name, fact in part["facts"].items()}
    if report.rate_tolerance:
        facts["Times"] = text.approximate_by(report.rate_tolerance) + (
            "" if report.kind == "run" else " at most; the rows say which")

    figures, room = [], MAX_FIGURE_BYTES
    for chart in report.charts:
        if room > 0 and (room := room - len((svg := _inline(chart)).encode())) > 0:
            figures.append((chart, svg))
    messages = [*report.errors, *report.notes]
    if len(figures) < len(report.charts):
        messages.append(f"Left out to keep the page small: {text.counted(len(report.charts) - len(figures), 'figure')}")

    result = report.result
    experiment = result["input"] if report.kind == "sweep" else json.dumps(result["experiment"], indent=2,
                                                                           ensure_ascii=False)
    template = jinja2.Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"), autoescape=True,
                               trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined)
    return text.printable(str(template.render(
        title=text.shortened(str(result.get("experiment", result).get("name") or "fabricheck report"), 200),
        facts={name: text.shortened(fact, 600) for name, fact in facts.items()}, messages=messages, figures=figures,
        before=[item for part in parts for item in part["before"] if item["total"]],
        after=[item for part in parts for item in part["after"] if item["total"]],
        experiment=text.shortened(experiment, 20_000), version=text.shortened(str(result.get("version")), 40))))
