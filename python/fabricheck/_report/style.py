"""How every figure looks. Whatever the user has set in matplotlib, by a matplotlibrc or a style, wins."""
from contextlib import AbstractContextManager
from typing import Any, cast

import matplotlib

if matplotlib.__version_info__ < (3, 6):
    raise ImportError(f"it has matplotlib {matplotlib.__version__}")

INK, GREY, FAINT = "#222222", "#777777", "#d9d9d9"
# Okabe and Ito's colours without yellow and black, and then some of Paul Tol's.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#882255", "#999933", "#661100",
           "#44aa99", "#888888"]
BLUE, RED, GREEN, PINK, ORANGE, SKY = COLOURS[:6]
MARKERS = "os^Dv<>pPh*d"

# A simulation has a solid line and filled markers, the formula a dashed line, and a measurement crosses.
PREDICTED = (0, (4, 2))
MEASURED = {"linestyle": "none", "marker": "x", "markersize": 5, "zorder": 3}
OTHER_DASHES = [(0, (1, 1.5)), (0, (6, 1.5, 1, 1.5)), (0, (4, 1.5, 1, 1.5, 1, 1.5)), (0, (9, 3))]

_PALETTE = {"axes.prop_cycle": matplotlib.cycler(color=COLOURS)}
_DEFAULTS = {
    "font.size": 8, "font.sans-serif": ["DejaVu Sans"], "axes.titlesize": "medium", "axes.spines.top": False,
    "axes.spines.right": False, "axes.linewidth": 0.6, "axes.axisbelow": True, "xtick.major.width": 0.6,
    "ytick.major.width": 0.6, "grid.color": "#e8e8e8", "grid.linewidth": 0.5, "lines.linewidth": 1.2,
    "lines.markersize": 3.5, "patch.linewidth": 0.8, "legend.frameon": False, "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.5, "legend.labelspacing": 0.3, "legend.borderpad": 0.1, "savefig.dpi": 300,
    "svg.fonttype": "none", "pdf.fonttype": 42, "svg.hashsalt": "fabricheck",
}
_IN_USERS_FILE = set(matplotlib.rc_params_from_file(matplotlib.matplotlib_fname(), use_default_template=False))
# TeX would run users' names as code.
_REQUIRED = {"text.usetex": False, "text.parse_math": True}


def styled(is_own_figure: bool = True) -> AbstractContextManager[Any]:
    """On the user's axes only the colours are ours."""
    ours = {**_PALETTE, **(_DEFAULTS if is_own_figure else {})}
    unset = {key: value for key, value in ours.items()
             if matplotlib.rcParams[key] == matplotlib.rcParamsDefault[key] and key not in _IN_USERS_FILE}
    return cast(AbstractContextManager[Any], matplotlib.rc_context({**unset, **_REQUIRED}))


def colour(series: int) -> Any:
    colours = matplotlib.rcParams["axes.prop_cycle"].by_key().get("color", COLOURS)
    return colours[series % len(colours)]


def marker(series: int) -> str:
    return MARKERS[series % len(MARKERS)]


def dashes(number: int) -> Any:
    return OTHER_DASHES[number % len(OTHER_DASHES)]
