"""Runs the SuperPOD from the installed Python package, on the engine that is named, and checks it by derivation."""
import math
import sys
from pathlib import Path

import fabricheck

package = Path(fabricheck.__file__).parent
superpod = fabricheck.example("superpod-1024.yaml")
assert fabricheck.program().is_relative_to(package) and superpod.is_relative_to(package)
assert (package / "py.typed").is_file()

answer = fabricheck.run(superpod, set={"simulation.engine": sys.argv[1]})
ring = answer.results.set_index(["algorithm", "size_bytes"]).loc["ring", 2**30]
ranks, alpha, beta = 1024, 1.9e-6, 50e9
assert math.isclose(ring.simulated_s, 2 * (ranks - 1) * (alpha + 2**30 / ranks / beta), rel_tol=1e-9)
assert answer.passed and ring.engine == sys.argv[1]
assert answer.parts.loc["graph", "switches"] == 32 + 16
assert fabricheck.graph(superpod).number_of_edges() == 2 * ranks
assert all("<svg" in figure.svg for figure in answer.figures.values()) and answer.figures
print(answer)
