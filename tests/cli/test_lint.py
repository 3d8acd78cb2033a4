"""`sassert lint` as a gate: what it prints, choosing rules, and baselines."""

import json
import shutil

import pytest
from harness import ROOT, assert_exit

SAMPLE = ROOT / "tests/recordings/slow.baseline.json"
SLOW = """namespace {
__global__ void scale(float* x) {
  x[threadIdx.x] *= 0.1;
}
}
void* keep = (void*)scale;
__global__ void wrap(long* x, long m) {
  x[threadIdx.x] %= m;
}
"""


def rules_found(shop, *arguments):
    result = shop.run("lint", "--format", "json", *arguments)
    rules = sorted(finding["rule"] for finding in json.loads(result.stdout)["findings"])
    assert result.returncode == (1 if rules else 0), result.stderr
    return rules


@pytest.fixture(scope="module")
def slow(shop):
    return shop.compile(SLOW)


def test_a_finding_has_instructions_line_cause_and_cure(shop):
    source = shop.write(SLOW, ".cu")
    result = shop.run("lint", source, "--arch", "90", "-k", "scale")
    assert_exit(result, 1, f"{source}:3: warning:", "[fp64-in-float]", "DMUL", "cause: a literal", "cure:  write 0.5f")


def test_clean_code_passes(shop):
    binary = shop.compile("__global__ void k(float* x) { x[threadIdx.x] *= 0.1f; }")
    assert_exit(shop.run("lint", binary), 0, "no findings in 1 function")


@pytest.mark.parametrize(
    ("options", "rules"),
    [
        ([], ["division-64", "fp64-in-float"]),
        (["--rule", "spill,division-64"], ["division-64"]),
        (["--rule", "division-64:scale"], []),
        (["--ignore", "division-64"], ["fp64-in-float"]),
        (["--ignore", "fp64-in-float:wrap"], ["division-64", "fp64-in-float"]),
        (["--ignore", "*:sca*"], ["division-64"]),
        (["-k", "wrap"], ["division-64"]),
    ],
)
def test_rules_are_chosen_by_kernel(shop, slow, options, rules):
    assert rules_found(shop, slow, *options) == rules


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        (["--rule", "spil"], "spill"),
        (["--rule", "spill:nothing*"], "nothing*"),
        (["--ignore", "*"], "no rule is left"),
        (["--arch", "80"], "sm_80"),
        (["--baseline", "missing.json"], "--update-baseline makes it"),
    ],
)
def test_judging_nothing_is_no_pass(shop, slow, options, phrase):
    assert_exit(shop.run("lint", slow, *options), 2, phrase)


def test_code_that_cannot_be_read_is_no_pass(shop):
    assert_exit(shop.run("lint", shop.write("FROB R0, R1 ;\nEXIT ;\n", ".sass")), 2, "FROB")
    source = "__device__ float far(float); __global__ void k(float* x) { *x = far(*x); }"
    assert_exit(shop.run("lint", shop.compile(source, 90, "-rdc=true", suffix=".cubin")), 2, "not in the input")


def test_only_new_findings_fail(shop, slow, tmp_path):
    baseline = tmp_path / "lint.json"
    assert_exit(shop.run("lint", slow, "--baseline", baseline, "--update-baseline"), 0, "2 in the baseline")
    # Another file name changes the anonymous namespace's hash, and the new statements shift offsets and lines.
    shifted = SLOW.replace("  x[threadIdx.x]", "  __syncthreads();\n  x[threadIdx.x]")
    assert rules_found(shop, shop.compile(shifted), "--baseline", baseline) == []
    twice = SLOW.replace("%= m;", "%= m; x[threadIdx.x + 99] /= m + 1;")
    assert_exit(shop.run("lint", shop.compile(twice), "--baseline", baseline), 1, "the baseline has only 1")
    looped = SLOW.replace("x[threadIdx.x] %=", "\n#pragma unroll 1\nfor (int i = 0; i < m; ++i) x[i] %=")
    assert rules_found(shop, shop.compile(looped), "--baseline", baseline) == ["division-64"]
    assert rules_found(shop, shop.compile(SLOW, 80), "--baseline", baseline) == ["division-64", "fp64-in-float"]


def test_an_update_accepts_nothing_that_a_severity_hides(shop, tmp_path):
    binary = shop.compile("__global__ void k(float* x) { x[threadIdx.x] *= 0.1; }")
    options = ("lint", binary, "--baseline", tmp_path / "lint.json")
    assert_exit(shop.run(*options, "--update-baseline", "--min-severity", "error"), 0, "the baseline was written")
    assert_exit(shop.run(*options), 1, "fp64-in-float")


def test_an_update_keeps_what_was_not_linted(shop, tmp_path):
    baseline = shutil.copy(SAMPLE, tmp_path)
    cured = shop.compile(SLOW.replace("0.1", "0.1f"))
    assert_exit(shop.run("lint", cured, "--baseline", baseline), 0, "would drop 1")
    assert_exit(shop.run("lint", cured, "-k", "scale", "--baseline", baseline, "--update-baseline"), 0)
    assert [entry["rule"] for entry in json.loads((tmp_path / SAMPLE.name).read_text())["accepted"]] == ["division-64"]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_baseline_of_version_1_opens(shop, slow, tmp_path, encoding, newline):
    baseline = tmp_path / "lint.json"
    baseline.write_text(SAMPLE.read_text(), encoding=encoding, newline=newline)
    assert_exit(shop.run("lint", slow, "--baseline", baseline), 0, "2 in the baseline")


@pytest.mark.parametrize(
    ("old", "new", "phrase"),
    [
        ('"version":1', '"version":2', "newer sassert"),
        ('"baseline":"lint"', '"name":"package"', "not a baseline"),
        ("[\n", "[\n<<<<<<< HEAD\n", "damaged"),
        ('"count":1', '"count":-1', "not a whole number"),
        ("warning", "fatal", "'fatal'"),
    ],
)
def test_a_file_that_is_no_baseline_is_refused_and_kept(shop, slow, tmp_path, old, new, phrase):
    baseline = tmp_path / "lint.json"
    text = SAMPLE.read_text().replace(old, new)
    baseline.write_text(text)
    assert_exit(shop.run("lint", slow, "--baseline", baseline, "--update-baseline"), 2, phrase)
    assert baseline.read_text() == text
