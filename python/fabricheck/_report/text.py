"""Numbers and users' names as the page and the figures write them."""
import re
import textwrap
from collections.abc import Sequence


def amount(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def size(count: float) -> str:
    """Exact, as in 1 GiB, 3 GB and 1025 B."""
    if not 0 < count <= 2**53 or count != int(count):
        return f"{count:g} B"
    units = [(1, "B"), *((1024**n, f"{letter}iB") for n, letter in enumerate("KMGTP", 1)),
             *((1000**n, f"{letter}B") for n, letter in enumerate("kMGTP", 1))]
    each, unit = max(unit for unit in units if count % unit[0] == 0)
    return f"{int(count) // each} {unit}"


def seconds(time: float, digits: int = 4) -> str:
    each, unit = next((pair for pair in ((1, "s"), (1e-3, "ms"), (1e-6, "µs"))
                       if time == 0 or abs(time) >= pair[0] * (1 - 1e-9)), (1e-9, "ns"))
    return f"{float(f'{time / each:.{digits}g}'):g} {unit}"


def in_unit(value: float, unit: str) -> str:
    return size(value) if unit == "size" else seconds(value) if unit == "time" else amount(value)


def approximate_by(tolerance: float) -> str:
    return f"approximate, with a rate tolerance of {100 * tolerance:g}%"


def file_name(name: str) -> str:
    """Letters, digits and `_-.` stay, and any other byte becomes _ and its hex code."""
    return re.sub(rb"[^\w.-]", lambda found: b"_%02x" % found[0][0], name.encode(errors="replace")).decode()


def printable(text: str) -> str:
    """Without the control characters, which XML forbids."""
    return re.sub("[\x00-\x09\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most // 2]}…{text[len(text) - (most - 1) // 2:]}"


def shortened_apart(texts: Sequence[str], most: int) -> list[str]:
    """Where shortening makes two alike, all get a number."""
    short = [shortened(text, most) for text in texts]
    return short if len(set(short)) == len(set(texts)) else [f"{n}. {text}" for n, text in enumerate(short, 1)]


def label(text: str, letters: int = 1000) -> str:
    """For matplotlib, which would read a formula between two dollar signs. A line has so many letters."""
    tied = re.sub(r"(?<=\d) (?=[kKMGTP]?i?B\b)", "\0", printable(text))  # a size stays on one line
    return textwrap.fill(tied, max(1, letters)).replace("\0", " ").replace("$", r"\$")
