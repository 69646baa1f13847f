"""The library's folders are its layers. They import one way, and a key covers whole layers."""

import re

import pytest

from reglib.cache.layers import imported_by, layer_digest, layer_of, layers_of, read_sources
from reglib.disk.paths import PACKAGE, bundled

SOURCES = read_sources(PACKAGE, without=())
PAGE = bundled("book", "contributing.md").read_text(encoding="utf-8")
FOLDERS = PAGE.partition("## The folders")[2].partition("\n## ")[0]
ORDER = ["top", *re.findall(r"(?m)^\| `(\w+)/` \|", FOLDERS)]


def test_the_page_for_contributors_lists_every_folder():
    assert sorted(ORDER) == sorted(set(map(layer_of, SOURCES)))
    assert ORDER[-1] == "tools"


@pytest.mark.parametrize("layer", ORDER)
def test_a_layer_imports_only_those_that_are_listed_before_it(layer):
    assert imported_by(SOURCES, layer) <= set(ORDER[: ORDER.index(layer)])


def test_the_top_holds_only_the_ideas_of_the_field():
    top = {name.partition(".")[0] for name in SOURCES if "/" not in name and name[0] != "_"}
    assert top == {"corpus", "forms", "distances", "recency", "splits", "errors"}


@pytest.mark.parametrize(
    ("file", "spared"),
    [
        ("new.py", set()),
        ("systems/new.R", {"top", "disk", "cache", "readers", "features"}),
        ("readers/formats/new.py", {"top", "disk", "cache", "systems"}),
        ("features/clean.py", {"top", "disk", "cache", "readers", "systems"}),
        ("display/plots.py", set(ORDER[: ORDER.index("display")])),
        ("tools/cli/parser.py", set(ORDER[:-1])),
    ],
)
def test_which_keys_a_file_is_in(file, spared):
    edited = SOURCES | {file: SOURCES.get(file, b"") + b"\nx = 1\n"}
    assert {n for n in ORDER if layer_digest(edited, [n]) == layer_digest(SOURCES, [n])} == spared


@pytest.mark.parametrize(
    "line",
    [
        "from reglib.features.factors import factors",
        "from reglib import METRICS",
        "from .. import features",
        "import reglib.forms",
        "def f():\n    import reglib.features.clean as c",
    ],
)
def test_an_import_against_the_order_widens_the_key(line):
    sources = SOURCES | {"systems/mine.py": line.encode()}
    edited = sources | {"features/clean.py": b"x = 1"}
    assert layer_digest(edited, ["systems"]) != layer_digest(sources, ["systems"])


def test_a_module_is_in_the_layer_of_its_file():
    for file in (name for name in SOURCES if name.endswith(".py") and name != "__init__.py"):
        module = f"reglib/{file}".removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        assert layers_of(module, SOURCES) == {layer_of(file)}
