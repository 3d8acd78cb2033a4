"""`lint` and `diff` on each pitfall and its cure."""

import json

import pytest
from pitfalls import PITFALLS

pytestmark = pytest.mark.parametrize("pitfall", PITFALLS, ids=lambda pitfall: pitfall.name)


@pytest.fixture(scope="module")
def binaries(shop):
    return {pitfall: pitfall.compile(shop) for pitfall in PITFALLS}


@pytest.fixture(scope="module")
def findings(shop, binaries):
    """One run for all, since nvdisasm is slow to start."""
    result = shop.run("lint", "--format", "json", *binaries.values())
    assert result.returncode == 1, result.stderr
    return json.loads(result.stdout)["findings"]


def test_it_is_found_and_its_cure_is_not(binaries, findings, pitfall):
    own = [finding for finding in findings if finding["file"] == str(binaries[pitfall])]
    bad = {(finding["rule"], finding["arch"]) for finding in own if finding["symbol"] == "bad"}
    assert {arch for rule, arch in bad if rule == pitfall.rule} == {f"sm_{arch}" for arch in pitfall.architectures}
    # Spills and arrays are told apart.
    assert not {"spill", "local-memory"} <= {rule for rule, _ in bad}
    # The cure of a 64-bit division is a 32-bit one.
    left = {"division-32"} if pitfall.rule == "division-64" else set()
    assert {finding["rule"] for finding in own if finding["symbol"] == "good"} == left


def test_the_first_line_of_a_diff_names_the_difference(shop, binaries, pitfall):
    for arch in pitfall.architectures:
        result = shop.run("diff", binaries[pitfall], "-k", "good", "-k", "bad", "--arch", arch)
        first = result.stdout.splitlines()[0]
        assert result.returncode == 1 and first.startswith(f"good -> bad (sm_{arch}) changed: ")
        assert pitfall.difference in first
