"""The flows and the links of a run as tables. They can be large and slow to write, so they are made when asked for."""
from __future__ import annotations

import json
import math
import os
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._encoding import FilePath
from ._errors import InputError
from ._process import Outcome

if TYPE_CHECKING:
    from pandas import DataFrame

NAMES = ["algorithm", "link", "links", "from", "to", "tier"]


def _version(file: Path) -> tuple[int, ...] | None:
    if not file.is_file():
        return None
    status = file.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _read(file: Path) -> DataFrame:
    import pandas  # here, so that the command and `import fabricheck` start quickly

    def name(cell: str) -> str:
        return cell[1:] if cell[:1] == "'" and cell[1:2] in tuple("=+-@\t\r") else cell  # as it was guarded for Excel

    return pandas.read_csv(file, converters=dict.fromkeys(NAMES, name), float_precision="round_trip")


class Logs:
    """`written` names the files that the run wrote, and `rerun` repeats it with more options."""

    def __init__(self, written: Mapping[str, FilePath | None], rerun: Callable[[list[str]], Outcome]) -> None:
        files = {kind: Path(os.path.expanduser(path)).absolute() for kind, path in written.items() if path is not None}
        self._files = {kind: (file, _version(file)) for kind, file in files.items()}
        self._rerun = rerun

    def table(self, kind: str, result: Mapping[str, Any]) -> DataFrame:
        file, version = self._files.get(kind, (None, None))
        if file and version and _version(file) == version:
            return _read(file)
        with tempfile.TemporaryDirectory(prefix="fabricheck-") as folder:
            file = Path(folder, f"{kind}.csv")
            again = json.loads(self._rerun([f"--{kind}", str(file)]).checked().output)
            if again["experiment"] != result["experiment"] or not all(
                    math.isclose(old["simulated_s"], new["simulated_s"], rel_tol=1e-6)
                    for old, new in zip(result["results"], again["results"])):
                raise InputError(f"replayed for its {kind}, the experiment gives other results: it or its files have "
                                 f"changed. Run it again, with {kind}=\"{kind}.csv\"")
            return _read(file)
