"""Experiments as people type and save them, `extends`, and the schema."""
import codecs
import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from support import CONFIGS, US, answer, assert_holds, exactly, fabricheck, invoke

CLEAN = """\
fabric:
  kind: fat-tree
  servers: 1024
  nic_latency: 2us
  switch: {ports: 64, latency: 1us}
job:
  algorithms: [ring]
  sizes: [1GiB]
"""
# 32 leaves and 16 spines. Alpha is the NIC and three switches, and the ring takes 2 x 1023 steps of 1 MiB at 50 GB/s.
SWITCHES, RING = 48, 2 * 1023 * (5 * US + 2**20 / 50e9)


def typed(*changes):
    """The clean file with each (old, new) replaced."""
    text = CLEAN
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return text


def saved(content, name="study.yaml"):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def assert_clean(sized):
    assert_holds(sized["closed_form"], endpoints=1024, switches=SWITCHES)
    assert sized["predictions"] == [{"algorithm": "ring", "ranks": 1024, "size_bytes": 2**30, "model_s": exactly(RING)}]


def refusal(path, *settings):
    done = invoke("size", path, *settings, status=2)
    assert done.stdout == ""
    return done.stderr


MICRO = typed(("2us", "2\N{MICRO SIGN}s"))
FORMS = {
    "clean": CLEAN,
    "UTF-8 BOM": codecs.BOM_UTF8 + CLEAN.encode(),
    "UTF-16 LE": codecs.BOM_UTF16_LE + MICRO.replace("\n", "\r\n").encode("utf-16-le"),
    "UTF-16 BE": codecs.BOM_UTF16_BE + MICRO.encode("utf-16-be"),
    "CRLF": typed(("\n", "\r\n")),
    "CR": typed(("\n", "\r")),
    "no last line end": CLEAN.rstrip(),
    "comments and trailing space": typed(("\n", "  # as bought \n\t\n")),
    "document markers": f"---\n{CLEAN}...\n",
    "a directive": f"%YAML 1.2\n---\n{CLEAN}---\n",
    "JSON": json.dumps(yaml.safe_load(CLEAN)),
    "JSON with tabs": json.dumps(yaml.safe_load(CLEAN), indent="\t"),
    "a speed's name": typed(("  switch:", "  link_speed: {endpoint: NDR, leaf_spine: 4xNDR}\n  switch:")),
    "an anchor": typed(("1024", "&all 1024"), ("job:", "job:\n  ranks: *all")),
    "a merge": typed(("  kind: fat-tree\n  servers: 1024", "  <<: {kind: fat-tree, servers: 1024}")),
    "a key before a merge wins": typed(("{ports: 64,", "{ports: 64, <<: {ports: 8},")),
    "a key after a merge wins": typed(("{ports: 64,", "{<<: {ports: 8}, ports: 64,")),
    "the first of merged maps wins": typed(("{ports: 64,", "{<<: [{ports: 64}, {ports: 8}],")),
    "a merged alias": typed(("  switch:", "  scale_up: {bandwidth: 1TB/s, <<: &quick {latency: 1us}}\n  switch:"),
                            ("64, latency: 1us", "64, <<: *quick")),
    "quoted numbers": typed(("1024", '"1024"'), ("64", "'64'")),
    "underscores": typed(("1024", "1_024"), ("1GiB", "1_073_741_824")),
    "a decimal point": typed(("1024", "1024.0")),
    "an exponent": typed(("1024", "1.024e3"), ("1us", "1e-6 s")),
    "the micro sign": MICRO,
    "Greek mu": typed(("2us", "2 \N{GREEK SMALL LETTER MU}s")),
    "lone values": typed(("[ring]", "ring"), ("[1GiB]", "1G")),
    "other spellings": typed(("fat-tree", "Fat Tree"), ("ring", "RING"), ("job:", "job:\n  collective: All_Reduce")),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_form_gives_the_clean_result(form):
    assert_clean(answer("size", saved(FORMS[form])))


@pytest.mark.parametrize("name", ["run \N{ROCKET}", "\\\N{ROCKET}\U0010fffd\N{EURO SIGN}", r"\ud83d\ude80"])
def test_json_escapes_a_character_as_a_surrogate_pair(name):
    for text in (json.dumps({"name": name, **yaml.safe_load(CLEAN)}), f"name: {json.dumps(name)}\n{CLEAN}"):
        assert answer("size", saved(text))["experiment"]["name"] == name
    assert answer("size", saved(CLEAN), f"name={json.dumps(name)}")["experiment"]["name"] == name


def test_half_a_pair_and_utf_16_without_its_mark_are_refused():
    assert "study.yaml:9: " in refusal(saved(CLEAN + r'name: "\ud83d"'))
    assert "save it as UTF-8" in refusal(saved(CLEAN.encode("utf-16-le")))


@pytest.mark.parametrize("form", ["clean", "CRLF", "document markers"])
def test_standard_input(form):
    assert_clean(json.loads(fabricheck("size", "-", "--format", "json", stdin=FORMS[form]).stdout))


@pytest.mark.parametrize("old, new, line, cause", [
    ("1024", "1,024", 3, "comma"),
    ("1024", "1.000", 3, "ambiguous"),
    ("1024", "1024.5", 3, "whole number"),
    ("2us", "2,5us", 4, "comma"),
    ("[1GiB]", "1,024", 8, "comma"),
    ("[1GiB]", "[1,024]", 8, "comma"),
    ("ports: 64", "ports: 1,024", 5, "comma"),
    ("  servers", "\tservers", 3, "tab"),
    ("job:", "---\njob:", 7, "second YAML document"),
    ("[1GiB]", "&sizes [*sizes]", 8, "alias"),
    ("{ports: 64,", "{<<: 64,", 5, "merges a map"),
])
def test_an_ambiguous_form_is_refused_with_its_cause(old, new, line, cause):
    message = refusal(saved(typed((old, new))))
    assert f"study.yaml:{line}: " in message
    assert cause in message


def test_all_errors_are_reported_at_once():
    text = typed(("1024", "1,024"), ("2us", "2"), ("ports", "prots"), ("ring", "rung")) + "  sizes: 1MiB\n"
    errors = {int(line.split(":")[2]): line for line in refusal(saved(text)).splitlines()}
    words = {3: "1,024", 4: "unit", 5: "'ports'", 7: "'ring'", 9: "repeated"}
    assert errors.keys() == words.keys()
    assert all(word in errors[line] for line, word in words.items())


def test_extends_merges_maps_and_replaces_lists():
    saved(typed(("1024", "8"), ("latency: 1us", "latency: 9us"), ("[1GiB]", "[1, 2]")) + "name: base\n", "base.yaml")
    saved("extends: base.yaml\nfabric: {servers: 1024, switch: {latency: 1us}}\njob: {sizes: [1GiB]}")
    sized = answer("size", "study.yaml")
    assert_clean(sized)
    assert sized["experiment"]["name"] == "study"
    assert "extends" not in sized["experiment"]


def test_extends_is_relative_to_each_file_and_null_removes_a_key():
    saved(CLEAN + "model: {alpha: 1s}\n", "site/base.yaml")
    saved("extends: base.yaml\nmodel: null", "site/middle.yaml")
    assert_clean(answer("size", saved("extends: ../site/middle.yaml", "mine/study.yaml")))


def test_a_setting_wins_over_both_files():
    saved(typed(("1024", "8")), "base.yaml")
    assert_clean(answer("size", saved("extends: base.yaml\nfabric: {servers: 16}"), "fabric.servers=1024"))


def test_each_error_names_its_own_file():
    saved(typed(("2us", "2")), "base.yaml")
    message = refusal(saved("extends: base.yaml\nfabric: {servers: many}"))
    assert "base.yaml:4: fabric.nic_latency" in message
    assert "study.yaml:2: fabric.servers" in message


@pytest.mark.parametrize("base, words", [
    ("study.yaml", ["cycle"]),
    ("./other.yaml", ["cycle", "other.yaml", "study.yaml"]),
    ("link.yaml", ["cycle"]),
    ("absent.yaml", ["study.yaml:1: ", "absent.yaml"]),
    ("[other.yaml]", ["study.yaml:1: ", "one file"]),
])
def test_a_bad_base_is_refused(base, words):
    saved("extends: study.yaml", "other.yaml")
    Path("link.yaml").symlink_to("study.yaml")
    message = refusal(saved(f"extends: {base}\n{CLEAN}"))
    assert all(word in message for word in words)


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(fabricheck("schema").stdout)
    kind = jsonschema.validators.validator_for(schema)
    kind.check_schema(schema)
    return kind(schema)


@pytest.mark.parametrize("config", sorted(CONFIGS.rglob("*.yaml")), ids=lambda path: str(path.relative_to(CONFIGS)))
def test_the_schema_accepts_a_config(validator, config):
    validator.validate(yaml.safe_load(config.read_text()))


@pytest.mark.parametrize("form", ["quoted numbers", "underscores", "a decimal point", "an exponent", "the micro sign",
                                  "Greek mu", "lone values", "other spellings", "a speed's name"])
def test_the_schema_accepts_a_form(validator, form):
    validator.validate(yaml.safe_load(FORMS[form]))


def test_the_schema_accepts_an_experiment_with_its_defaults(validator):
    validator.validate(answer("size", saved(CLEAN))["experiment"])


@pytest.mark.parametrize("old, new", [
    ("job:", "jobs:"), ("servers", "srvers"), ("ports", "prots"), ("fat-tree", "fat-tre"), ("ring", "rung"),
    ("2us", "2"), ("1024", "-1"), ("job:", "faults: [{cabels: 1}]\njob:"),
])
def test_the_schema_rejects_a_mistake(validator, old, new):
    assert not validator.is_valid(yaml.safe_load(typed((old, new))))


def test_the_schema_offers_completions(validator):
    (fabric, _) = validator.schema["properties"]["fabric"]["anyOf"]
    kind = fabric["properties"]["kind"]
    assert kind["description"]
    assert any({"fat-tree", "dragonfly", "imported"} <= set(form.get("enum", [])) for form in kind["anyOf"])
