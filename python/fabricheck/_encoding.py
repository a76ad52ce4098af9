"""Turns Python values into the program's arguments and input. Values travel as JSON, which is YAML."""
import json
import os
import re
from collections.abc import Iterable, Mapping
from datetime import timedelta
from numbers import Real
from typing import Any, TypeAlias

from . import _graphs

FilePath: TypeAlias = str | os.PathLike[str]
Experiment: TypeAlias = FilePath | Mapping[str, Any]
Settings: TypeAlias = Mapping[str, Any]
Duration: TypeAlias = str | float | timedelta


def _plain(value: object) -> object:
    """The value in the types that JSON has."""
    if hasattr(value, "tolist"):  # NumPy's scalars and arrays, and pandas' columns
        value = value.tolist()
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, Real):  # a whole number may be a count, as 64.0 from a table's row is
        number = float(value)
        return int(number) if number.is_integer() and abs(number) <= 2**53 else number
    if isinstance(value, os.PathLike):
        return os.path.expanduser(value)
    if _graphs.is_graph(value):
        return _graphs.file_of(value)
    if isinstance(value, timedelta):
        return seconds(value)
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, (set, frozenset)):
        raise TypeError("a set has no order; give a list")
    if isinstance(value, Iterable) and not isinstance(value, (bytes, bytearray)):
        return [_plain(item) for item in value]
    raise TypeError(f"an experiment cannot hold {value!r}, which is of type {type(value).__name__}")


def as_yaml(value: object) -> str:
    # YAML has no surrogate pairs, so characters above U+FFFF stay as they are. The others are escaped, since the
    # program takes some, such as a no-break space, for mistakes.
    text = json.dumps(_plain(value), ensure_ascii=False)
    return re.sub("[\x7f-\ud7ff\ue000-\uffff]", lambda found: f"\\u{ord(found[0]):04x}", text)


def seconds(time: Duration | None) -> str | None:
    if time is None or isinstance(time, str):
        return time
    return f"{time.total_seconds() if isinstance(time, timedelta) else float(time)}s"


def path_argument(path: FilePath) -> str:
    """The path, spelt so that the program takes it neither for an option nor for standard input."""
    text = os.path.expanduser(path)
    return f"./{text}" if text.startswith("-") else text


def options(**values: object) -> list[str]:
    """`time_limit="1s"` gives `--time-limit 1s`. True gives a flag, and None or False nothing."""
    words = []
    for name, value in values.items():
        if value is not None and value is not False:
            words.append("--" + name.replace("_", "-"))
            if value is not True:
                words.append(str(_plain(value)))
    return words


def path_options(**paths: FilePath | None) -> list[str]:
    return options(**{name: path_argument(path) for name, path in paths.items() if path is not None})


def set_options(settings: Settings | None) -> list[str]:
    if not isinstance(settings, Mapping | None):
        raise TypeError('set takes a dict, such as {"fabric.servers": 64}')
    return [word for key, value in (settings or {}).items() for word in ("--set", f"{key}={as_yaml(value)}")]


def experiment_input(experiment: Experiment, settings: Settings | None) -> tuple[list[str], str]:
    """The arguments that give the experiment and its settings, and the text for standard input."""
    changes = set_options(settings)
    if isinstance(experiment, Mapping):
        return ["-", *changes], as_yaml(experiment)
    if not isinstance(experiment, (str, os.PathLike)):
        raise TypeError(f"an experiment is a path or a dict, not {type(experiment).__name__}")
    return [path_argument(experiment), *changes], ""


def laid_over(experiment: Experiment, settings: Settings) -> Experiment:
    """The experiment with the settings merged into it, for the one command that has no --set."""
    def merged(base: object, change: object) -> Any:
        if isinstance(base, Mapping) and isinstance(change, Mapping):
            return {**base, **{key: merged(base.get(key), value) for key, value in change.items()}}
        return change

    whole = experiment if isinstance(experiment, Mapping) else {"extends": path_argument(experiment)}
    for path, value in settings.items():
        for key in reversed(path.split(".")):
            value = {key: value}
        whole = merged(whole, value)
    return whole
