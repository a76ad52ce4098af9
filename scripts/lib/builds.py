"""Builds the working tree, and earlier commits to set beside it."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = str(Path(os.environ.get("FABRICHECK_BUILD_DIR", ROOT / "build")) / "fabricheck")


def with_setup(script: str, *arguments: object) -> None:
    command = f'set -o pipefail; source "$0"; {script}'
    if subprocess.run(["bash", "-ec", command, ROOT / "scripts/lib/setup.sh", *map(str, arguments)]).returncode != 0:
        sys.exit("the build failed")


def build_commit(name: str) -> str:
    """Builds that commit in a folder of its own, which is kept for next time. Returns its program."""
    found = subprocess.run(["git", "-C", ROOT, "rev-parse", "--verify", "--quiet", "--short", f"{name}^{{commit}}"],
                           capture_output=True, text=True)
    if found.returncode != 0:
        sys.exit(f"this repository has no commit '{name}'")
    folder = ROOT / f"build-{found.stdout.strip()}"
    with_setup('mkdir -p "$2"; git -C "$root" archive "$1" | tar -x -C "$2"; root=$2; configure "$2/build"; '
               'build "$2/build" fabricheck_cli', name, folder)
    return str(folder / "build/fabricheck")
