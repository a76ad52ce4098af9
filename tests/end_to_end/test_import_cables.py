"""Cable lists, as spreadsheets save them and people type them."""
import re

import pytest

from dumps import cables_of, findings_of, imported, refusal
from support import GB, LOCKSTEP, US, answer, assert_holds, exactly, invoke, result

HEADER = "from,from_port,to,to_port,tier,medium,speed_gbps"
ROWS = ["n0.0,1,leaf0,1,endpoint,copper", "n1.0,1,leaf1,1,endpoint,copper",
        "leaf0,2,spine0,1,leaf-spine,aoc", "leaf1,2,spine0,2,leaf-spine,aoc"]


def sheet(speed="400", header=HEADER, separator=","):
    rows = [header.split(",")] + [row.split(",") + [speed] for row in ROWS]
    return "".join(separator.join(f'"{cell}"' if separator in cell else cell for cell in row) + "\n" for row in rows)


def speeds_of(text):
    return [speed for _, speed in cables_of(imported(text)).values()]


def notes_of(text):
    """What `size`, `build` and `run` all write to standard error."""
    first, *others = (invoke(command, imported(text)).stderr.splitlines() for command in ("size", "build", "run"))
    return "\n".join(line for line in first if all(line in other for other in others))


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("cell, gbps", {
    "400GbE": 400, "400GE": 400, "400Gb": 400, "HDR100": 100, "NDR200": 200,
    "54,5": 54.5, "54.50": 54.5, "400G": 400, "400 Gb/s": 400, "50 GB/s": 400, "1,6T": 1600, "1 600": 1600,
    "1\u202f600": 1600, "1'600": 1600, "1.600,0": 1600, "1,600.00": 1600, "53,125": 53.125,
    "4,00E+02": 400, "4xNDR": 400, "HDR": 200}.items())
def test_a_speed_as_a_cell_holds_it(separator, cell, gbps):
    assert speeds_of(sheet(cell, separator=separator)) == [exactly(gbps)] * 4


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize("cell", ["1.600", "1,600", "3.200 Gb/s", "12.800", "400.000"])
def test_a_mark_before_three_digits_is_ambiguous(separator, cell):
    assert f"fabric.txt:2: '{cell}' is ambiguous" in refusal(sheet(cell, separator=separator))


def test_three_decimals_of_our_own_export_are_decimals():
    assert speeds_of(sheet("3.125")) == [3.125] * 4


@pytest.mark.parametrize("title, gbps", {
    "Speed (Gb/s)": 400, "SPEED_GBPS": 400, "Speed [Gbit/s]": 400, "Link speed in Gbps": 400, "Speed (GB/s)": 3200,
    "Speed (Mb/s)": 0.4, "Speed (GBit/s)": 400}.items())
def test_a_typed_header_gives_the_unit(title, gbps):
    text = sheet(header=f"From,From Port,TO,ToPort, Tier ,Medium,{title}")
    assert speeds_of(text) == [exactly(gbps)] * 4
    assert "unknown" not in notes_of(text)


def test_a_speed_needs_a_unit_in_its_title_or_its_cell():
    header = HEADER.replace("speed_gbps", "Speed")
    assert "has no unit" in refusal(sheet("400", header))
    assert speeds_of(sheet("400G", header)) == [400] * 4


@pytest.mark.parametrize("port", ["02", "2.0", "2,00"])
def test_a_port_as_a_cell_holds_it(port):
    assert cables_of(imported(sheet(separator=";").replace(";2;", f";{port};"))) == cables_of(imported(sheet()))


def test_an_unknown_column_gets_a_note():
    assert "fabric.txt:1: the column 'Length' is unknown" in notes_of(sheet(header=HEADER.replace("medium", "Length")))


@pytest.mark.parametrize("slip, title", [("media", "medium"), ("Sever", "server")])
def test_a_slip_for_a_column_is_refused(slip, title):
    said = refusal(sheet(header=HEADER.replace("medium", slip)))
    assert f"fabric.txt:1: the column '{slip}' is unknown; name it '{title}'" in said


def test_a_cell_of_several_lines():
    header, *rows = sheet().splitlines()
    text = f"{header},Notes\n" + "".join(f'{row},"moved,\nsee ""rack 7"""\n' for row in rows)
    assert cables_of(imported(text)) == cables_of(imported(sheet()))
    assert "a quote on line 8 is not closed" in refusal(text[:-2])


def test_a_column_that_is_there_twice_is_refused():
    assert "one column speed_gbps" in refusal(sheet(header=HEADER.replace("medium", "Speed Gbps")))


@pytest.mark.parametrize("old, new, names", [
    ("leaf0,2", "Leaf0,2", ["'leaf0'", "'Leaf0'", "two switches"]),
    ("leaf0,2", "leaf 0,2", ["'leaf0'", "'leaf 0'", "two switches"]),
    ("n1.0", "N0.1", ["'n0'", "'N0'", "two servers"])])
def test_names_that_are_nearly_alike_are_refused(old, new, names):
    notes = refusal(sheet().replace(old, new))
    assert [name for name in names if name not in notes] == []


def test_numbers_that_are_separated_differently_are_not_alike():
    assert "spell" not in notes_of(sheet().replace("leaf0", "s1-11").replace("leaf1", "s11-1"))


def test_each_cable_keeps_its_medium():
    text = sheet().replace("copper", "pluggable", 1)
    assert sorted(cables_of(imported(text), ["medium"]).values()) == [("aoc",), ("aoc",), ("copper",), ("pluggable",)]
    assert_holds(answer("build", imported(text))["graph"], transceivers=2, aoc_ends=4)
    assert answer("build", imported(text, cables={"endpoint": "aoc"}))["graph"]["aoc_ends"] == 8


@pytest.mark.parametrize("row", ["n2.0,1,la,1,endpoint,200", "n1.0,2,la,2,endpoint,200", "n2.0,1,la",
                                 "n2.0,1,la,2,endpoint,fast", "n2.0,1,la,2,attic,200", "n2.0,1,la,2,endpoint,20"])
def test_a_bad_row_of_cables_is_refused_with_its_line(row):
    assert "fabric.txt:3: " in refusal(f"from,from_port,to,to_port,tier,speed_gbps\nn1.0,1,la,1,endpoint,200\n{row}")


def test_speeds_under_an_unknown_title_are_pointed_out():
    said = refusal(sheet(header=HEADER.replace("speed_gbps", "Bandwidth")))
    assert "no column speed_gbps" in said and "'Bandwidth'" in said


def test_our_own_title_with_a_capital_b_is_ambiguous():
    header = HEADER.replace("speed_gbps", "speed_GBps")
    assert "fabric.txt:2: '50' under a title with 'GBps' could be bits or bytes" in refusal(sheet("50", header))
    assert speeds_of(sheet("50 GB/s", header)) == [400] * 4


@pytest.mark.parametrize("text", ["NDR", "4xHDR", "HDR100", "400GbE", "1 600G", "12.5 GB/s"])
def test_a_cell_and_an_experiment_read_a_speed_alike(text):
    assert cables_of(imported(sheet(text))) == cables_of(imported(sheet("1"), link_speed=text))


def with_gap(cell=""):
    """Three hosts at 400 Gb/s, of which the file does not give the last, and uplinks at 100 Gb/s."""
    return sheet().replace("aoc,400", "aoc,100") + f"n2.0,1,leaf1,3,endpoint,copper,{cell}\n"


@pytest.mark.parametrize("cell", ["", "n/a", "-", "?", "4x???"])
def test_a_missing_speed_fills_only_the_gaps(cell):
    assert re.search(r"fabric\.missing_speed: this key is required.*fabric\.txt:6: ", refusal(with_gap(cell)))
    assert sorted(speed for _, speed in cables_of(imported(with_gap(cell), missing_speed="200G")).values()) == [
        100, 100, 200, 400, 400]


def test_a_ring_over_the_slow_uplinks_of_a_file_with_a_gap():
    # Each of 4 steps takes a third of the buffer over 100 Gb/s.
    experiment = imported(with_gap(), missing_speed="400G")
    assert result(experiment, "ring", "3GB", LOCKSTEP)["simulated_s"] == exactly(4 * (GB / 12.5e9 + 1.9 * US))
    assert "1 cable has no speed in the file" in findings_of(experiment)


def test_link_speed_replaces_no_speed_by_accident():
    assert "also replace its speeds of 2 cables; write fabric.missing_speed" in refusal(with_gap(), link_speed="400G")
    experiment = imported(with_gap(), link_speed="400G", missing_speed="400G")
    assert {speed for _, speed in cables_of(experiment).values()} == {400}
    assert "2 cables have the speed of fabric.link_speed instead" in findings_of(
        imported(with_gap("400"), link_speed="400G"))


def test_a_tier_of_link_speed_fills_that_tier():
    experiment = imported(sheet().replace("aoc,400", "aoc,"), link_speed={"leaf_spine": "100G"})
    assert set(cables_of(experiment).values()) == {("endpoint", 400), ("leaf-spine", 100)}


@pytest.mark.parametrize("cell", ["fast", "1.600"])
def test_a_speed_that_cannot_be_read_is_not_missing(cell):
    assert f"fabric.txt:6: '{cell}' is" in refusal(with_gap(cell), missing_speed="400G")
