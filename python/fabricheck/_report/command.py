"""What the program runs for a report. It answers with a line of JSON, and the bytes of the page and each figure."""
import json
import sys
import warnings

from .._errors import InputError
from .page import page_of
from .report import Report


def main(has_page: str, figure_format: str) -> None:
    page, figures = b"", {}
    try:
        with warnings.catch_warnings(record=True) as caught:
            report = Report(sys.stdin.buffer)
            report.choose_charts()
            if has_page:
                page = page_of(report).encode()
            for chart in report.charts if figure_format else ():
                figures[f"{chart.id}.{figure_format}"] = chart.figure().as_bytes(figure_format)
        if any(str(warning.message).startswith("Glyph") for warning in caught):
            report.notes.append("the font lacks some letters of the labels; name another as font.family in a "
                                "matplotlibrc")
        head = {"page": len(page), "figures": {name: len(data) for name, data in figures.items()},
                "notes": report.notes, "errors": report.errors}
    except InputError as error:
        head = {"refusal": str(error)}
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        head = {"refusal": f"the results cannot be drawn; are they as fabricheck wrote them? ({error!r})"}
    sys.stdout.buffer.writelines([json.dumps(head).encode() + b"\n", page, *figures.values()])
