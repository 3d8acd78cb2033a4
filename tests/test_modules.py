"""Holds each module's includes to what src/CMakeLists.txt lets it use, and the docs to the same."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
DECLARED = re.findall(r"sassert_module\((\w+)(?: USES ([a-z ]+))?[ )]", (ROOT / "src/CMakeLists.txt").read_text())
# The adapters come last, and the tracer runs in users' programs, where it can link nothing of ours.
USES = {name: uses.split() for name, uses in DECLARED} | {"cli": ["report"], "api": ["report"], "tracer": []}
# The layout of the tracer's log, which it writes and `trace` reads.
SHARED_HEADERS = {("trace", "tracer/record.hpp")}


def reach_of(module):
    return {module}.union(*map(reach_of, USES[module]))


def includes_in(folder):
    paths = [path for path in folder.rglob("*") if path.suffix in (".cpp", ".hpp")]
    return [(path, name) for path in paths for name in re.findall(r'#include [<"](\S+)[>"]', path.read_text())]


def test_every_folder_is_a_module_and_none_uses_a_later_one():
    assert set(USES) == {path.name for path in (ROOT / "src").iterdir() if path.is_dir()}
    for position, (module, uses) in enumerate(USES.items()):
        assert set(uses) <= set(list(USES)[:position]), module


@pytest.mark.parametrize("module", USES)
def test_a_module_includes_only_what_it_may_use(module):
    allowed = reach_of(module) | ({"sassert"} if module == "api" else set())
    for path, name in includes_in(ROOT / "src" / module):
        folder = name.partition("/")[0]
        assert folder in allowed or folder not in {*USES, "sassert", ".."} or (module, name) in SHARED_HEADERS, path


def test_only_the_command_prints():
    for path in (ROOT / "src").rglob("*.?pp"):
        prints = re.search(r"fmt::print|std::c(out|err)|\bstd(out|err)\b", path.read_text())
        assert not prints or path.parent.name in ("cli", "tracer"), path


def test_public_headers_and_python_see_only_the_public_api():
    for path, name in includes_in(ROOT / "include") + includes_in(ROOT / "python"):
        other = {"gtest.hpp": "gmock/", "core.cpp": "nanobind/"}.get(path.name, "sassert/")
        assert name.startswith(("sassert/", other)) or re.fullmatch("[a-z_]+", name), path


def test_the_docs_have_the_same_table():
    rows = re.findall(r"(?m)^\| `(\w+)` \|[^|]*\|([^|]*)\|$", (ROOT / "docs/internals.md").read_text())
    assert {module: re.findall(r"\w+", uses) for module, uses in rows} == USES
