"""The exceptions, which stand for the program's exit statuses."""
from typing import Any


class Error(Exception):
    """Anything that fabricheck refuses or cannot finish."""

    answer: Any = None
    """The `Answer` that the program gave all the same, as for a search that is not conclusive; or else None."""


class InputError(Error, ValueError):
    """The experiment or an option is wrong, or a file cannot be opened: exit status 2."""


class UnfinishedError(Error, RuntimeError):
    """The work could not finish, as when faults cut a job in two: exit status 3."""
