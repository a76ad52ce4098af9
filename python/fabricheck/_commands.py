"""The functions that users call, one for each command of the program.

An experiment is the path of a YAML file, or a dict with the same keys. `set={"fabric.servers": 64}` changes keys, and
None removes one. `fabric.file` may be a NetworkX graph. `quiet=True` hides notes and progress. `jobs` is the
number of simulations at once.
"""
from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from ._answers import Answer, Calibration, Search, Sweep
from ._encoding import (Duration, Experiment, FilePath, Settings, experiment_input, laid_over, options, path_argument,
                        path_options, seconds)
from ._errors import InputError
from ._graphs import require_no_graph
from ._logs import Logs
from ._process import Outcome, execute

if TYPE_CHECKING:
    from networkx import MultiGraph

AnyAnswer = TypeVar("AnyAnswer", bound=Answer)


def size(experiment: Experiment, *, set: Settings | None = None, quiet: bool = False) -> Answer:
    """Evaluates the closed forms: the parts, and in `results` the predicted times. Of a sweep, at each point."""
    source, stdin = experiment_input(experiment, set)
    return _ask(partial(Answer, "size"), ["size", *source], stdin, quiet)


def build(experiment: Experiment, *, set: Settings | None = None, quiet: bool = False) -> Answer:
    """Wires the graph, and compares its parts with the closed forms. `results` is the audit of the graph."""
    source, stdin = experiment_input(experiment, set)
    return _ask(partial(Answer, "build"), ["build", *source], stdin, quiet)


def run(experiment: Experiment, *, set: Settings | None = None, jobs: int | None = None, flows: FilePath | None = None,
        links: FilePath | None = None, trace: FilePath | None = None, quiet: bool = False) -> Answer:
    """Replays the job and checks each prediction. `results` has a row for each algorithm and size.

    `flows` and `links` name CSV files to write, and `trace` a timeline for Perfetto.
    """
    source, stdin = experiment_input(experiment, set)
    arguments = ["run", *source, *options(jobs=jobs)]
    rerun = partial(_run_again, arguments, stdin, quiet, os.getcwd())

    def answer(outcome: Outcome, _: bool) -> Answer:
        return Answer("run", outcome, quiet, Logs({"flows": flows, "links": links}, rerun))

    return _ask(answer, [*arguments, *path_options(flows=flows, links=links, trace=trace)], stdin, quiet)


def sweep(experiment: Experiment, *, set: Settings | None = None, out: FilePath | None = None, jobs: int | None = None,
          time_limit: Duration | None = None, memory_limit: str | int | None = None, retry_failed: bool = False,
          quiet: bool = False) -> Sweep:
    """Runs every point of the experiment's `sweep`.

    The folder `out` keeps the points, so that the same call resumes. Without it, the folder is temporary. The limits
    are for each point, in seconds and bytes, or as text such as "10min" and "4GiB".
    """
    source, stdin = experiment_input(experiment, set)
    if out is not None:
        require_no_graph([*source, stdin])
    limits = options(jobs=jobs, time_limit=seconds(time_limit), memory_limit=memory_limit, retry_failed=retry_failed)
    folder = Path(tempfile.mkdtemp(prefix="fabricheck-") if out is None else out).expanduser().absolute()
    try:
        answer = _ask(partial(Sweep, folder=folder), ["sweep", *source, "--out", str(folder), *limits], stdin, quiet)
    except BaseException:
        if out is None:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    if out is None:
        weakref.finalize(answer, shutil.rmtree, folder, ignore_errors=True)
    return answer


def collect(folder: FilePath, *, quiet: bool = False) -> Sweep:
    """Opens a sweep's folder, such as one that a Slurm job array has filled, and runs nothing."""
    whole = Path(folder).expanduser().absolute()
    return _ask(partial(Sweep, folder=whole), ["collect", str(whole)], "", quiet)


def search(experiment: Experiment, *, set: Settings | None = None, all: bool = False, out: FilePath | None = None,
           jobs: int | None = None, time_limit: Duration | None = None, memory_limit: str | int | None = None,
           retry_failed: bool = False, quiet: bool = False) -> Search:
    """Finds the best design of the experiment's `sweep` that meets the constraints of its `search`.

    `all` replays every design, for the Pareto front. The other options are those of `sweep`.
    """
    source, stdin = experiment_input(experiment, set)
    if out is not None:
        require_no_graph([*source, stdin])
    limits = options(jobs=jobs, time_limit=seconds(time_limit), memory_limit=memory_limit, retry_failed=retry_failed)
    size_designs = partial(execute, ["size", *source, "--format", "json"], stdin, quiet=True, cwd=os.getcwd())
    arguments = ["search", *source, *options(all=all), *path_options(out=out), *limits]
    return _ask(partial(Search, size=size_designs), arguments, stdin, quiet)


def calibrate(log: FilePath, *, experiment: Experiment | None = None, set: Settings | None = None,
              algorithm: str | None = None, collective: str | None = None, ranks: int | None = None,
              ranks_per_server: int | None = None, ports_per_server: int | None = None, run: int | None = None,
              quiet: bool = False) -> Calibration:
    """Fits alpha and beta to a log of nccl-tests, or of OSU's or Intel's benchmarks.

    With an `experiment`, it fits the factors of `nccl` on that cluster, or the `algorithm` that the experiment
    defines. `set` is laid over the experiment as by `extends`.
    """
    arguments, stdin = ["calibrate", path_argument(log)], ""
    if experiment is not None:
        (source,), stdin = experiment_input(laid_over(experiment, set) if set else experiment, None)
        arguments += options(experiment=source)
        if algorithm is not None and algorithm.lower() == "nccl":
            algorithm = None  # it is implied, and to look for it the program would read standard input twice
    elif set:
        raise InputError("set changes an experiment, so calibrate needs one with it")
    arguments += options(algorithm=algorithm, collective=collective, ranks=ranks, ranks_per_server=ranks_per_server,
                         ports_per_server=ports_per_server, run=run)
    return _ask(Calibration, arguments, stdin, quiet)


def graph(experiment: Experiment, *, set: Settings | None = None, quiet: bool = False) -> MultiGraph:
    """The fabric as a NetworkX multigraph with an edge for each cable, before faults and without scale-up links.

    Nodes have `role`, and endpoints `server`. Edges have `from`, `from_port`, `to`, `to_port`, `tier`, `medium` and
    `speed_gbps`.
    """
    import networkx  # here, so that the command and `import fabricheck` start quickly

    source, stdin = experiment_input(experiment, set)
    outcome = execute(["export", *source, "--as", "graphml", "--output", "-"], stdin, quiet=quiet).checked()
    return networkx.parse_graphml(outcome.output, force_multigraph=True)


def _run_again(arguments: list[str], stdin: str, quiet: bool, folder: str, more: list[str]) -> Outcome:
    return execute([*arguments, *more, "--format", "json", "--quiet"], stdin, quiet=quiet, cwd=folder)


def _ask(make: Callable[[Outcome, bool], AnyAnswer], arguments: list[str], stdin: str, quiet: bool) -> AnyAnswer:
    outcome = execute([*arguments, "--format", "json"], stdin, quiet=quiet)
    error = outcome.error()
    if error is None:
        return make(outcome, quiet)
    with contextlib.suppress(ValueError):  # most failures write no JSON
        partial_answer = make(outcome, quiet)
        error = outcome.error(partial_answer.findings) or error
        error.answer = partial_answer
    raise error
