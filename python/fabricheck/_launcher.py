"""The `fabricheck` command that pip installs. It replaces itself with the bundled program."""
import os
import signal
import sys

from ._installation import bundled_program


def main() -> None:
    # FABRICHECK and the PATH may lead back to this command, so neither is consulted.
    program = bundled_program()
    if program is None:
        sys.exit(f"error: {os.path.dirname(__file__)} has no bundled program; is a checkout on PYTHONPATH?")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that
    os.environ.setdefault("FABRICHECK_PYTHON", sys.executable)  # it has the modules that figures need
    os.execv(program, ["fabricheck", *sys.argv[1:]])
