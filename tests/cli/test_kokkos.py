"""The Kokkos example, against the Kokkos that Kokkos_ROOT names."""

import os

import pytest
from harness import ROOT, SASSERT, User, assert_exit


@pytest.mark.skipif("Kokkos_ROOT" not in os.environ, reason="Kokkos_ROOT is not set")
def test_it_passes_and_fails_without_the_overload(shop, tmp_path):
    user = User(tmp_path, shop, SASSERT.parents[1])
    for flags, status, words in [("", 0, "100% tests passed"), ("-DBYPASS_OVERLOAD", 8, "that is max.f32")]:
        assert_exit(user.run("cmake", "-S", ROOT / "examples/kokkos", "-B", ".", f"-DCMAKE_CXX_FLAGS={flags}"), 0)
        assert_exit(user.run("cmake", "--build", "."), 0)
        assert_exit(user.run("ctest", "--output-on-failure"), status, words)
