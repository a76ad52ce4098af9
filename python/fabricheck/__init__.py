"""Sizes cluster networks and replays collectives on them, by running the fabricheck program.

    import fabricheck

    answer = fabricheck.run(fabricheck.example("superpod-1024.yaml"), set={"job.sizes": "1GiB"})
    answer.results  # a pandas table

The manual's page is docs/python.md.
"""
from importlib import metadata
from typing import TYPE_CHECKING

from ._answers import Answer, Calibration, Search, Sweep
from ._commands import build, calibrate, collect, graph, run, search, size, sweep
from ._errors import Error, InputError, UnfinishedError
from ._installation import example, examples, program

if TYPE_CHECKING:
    from ._report.chart import Figure

__all__ = [
    "size", "build", "run", "sweep", "collect", "search", "calibrate", "graph", "example", "examples", "program",
    "Answer", "Sweep", "Search", "Calibration", "Figure", "Error", "InputError", "UnfinishedError",
]

try:
    __version__ = metadata.version("fabricheck")
except metadata.PackageNotFoundError:  # imported from a checkout
    __version__ = "0+unknown"


def __getattr__(name: str) -> object:
    """Imports matplotlib only for those who use it."""
    if name != "Figure":
        raise AttributeError(f"module 'fabricheck' has no attribute '{name}'")
    from ._report.chart import Figure
    return Figure
